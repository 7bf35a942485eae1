#pragma once

#include <functional>
#include <optional>

#include <tarry/formats/input/input.h>
#include <tarry/model/call_tree.h>
#include <tarry/model/profile.h>
#include <tarry/model/samples.h>

namespace tarry {

struct ReadOptions {
  /// Which run of a file that holds several. The default is the last that has data.
  std::optional<uint64_t> run;
};

using TextOutput = std::function<void(std::string_view)>;

/// What tarry can do with one file format. `read` or `write` may be null.
struct Format {
  std::string_view name;
  /// Whether `input` is in this format, by its content.
  bool (*sniff)(const Input& input) = nullptr;
  /// Throws if nothing can be read. After damage further on, it keeps what it has and reports the loss.
  void (*read)(Input& input, const ReadOptions& options, Profile& profile, SampleSink& sink) = nullptr;
  void (*write)(const Profile& profile, const CallTree& tree, const TextOutput& output) = nullptr;
};

}  // namespace tarry
