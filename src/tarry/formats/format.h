#pragma once

#include <functional>
#include <optional>

#include <tarry/binary/local_binaries.h>
#include <tarry/formats/input/input.h>
#include <tarry/model/event_sink.h>
#include <tarry/model/profile.h>

namespace tarry {

/// A slide that the user gives.
struct Slide {
  /// A name or UUID. The default is the binary that the user named, or else the executable.
  std::string image;
  LoadBias bias;
};

struct ReadOptions {
  /// Which run of a file that holds several. The default is the last that has data.
  std::optional<uint64_t> run;
  std::vector<Slide> slides;
  /// May be null.
  LocalBinaries* binaries = nullptr;
  /// XRay's YAML map, for a log whose executable is not at hand.
  std::string function_map;
  /// Takes a trace's single calls. It may be null.
  CallSink* calls = nullptr;
  /// Is told how many bytes have been read.
  ProgressListener on_progress;
  /// See `Input`.
  std::string location;
};

using TextOutput = std::function<void(std::string_view)>;

/// Starts one of a folder's files.
using FileOpener = std::function<TextOutput(const std::string& name)>;

/// What a writer of single events starts with.
struct Export {
  const Profile& profile;
  const CallTree& tree;
  TextOutput output;
  bool has_single_calls = false;
};

template <class Writer>
std::unique_ptr<EventSink> make_writer(Export job) {
  return std::make_unique<Writer>(std::move(job));
}

/// What tarry can do with one file format. `read` or `write` may be null.
struct Format {
  std::string_view name;
  /// Whether `input` is in this format, by its content.
  bool (*sniff)(const Input& input) = nullptr;
  /// Throws if nothing can be read. After damage further on, it keeps what it has and reports the loss.
  void (*read)(Input& input, const ReadOptions& options, Profile& profile, SampleSink& sink) = nullptr;
  void (*write)(const Profile& profile, const CallTree& tree, const TextOutput& output) = nullptr;
  /// In place of `write`, for a format of single samples or calls, and for one of several files.
  std::unique_ptr<EventSink> (*write_events)(Export job) = nullptr;
  void (*write_files)(const Profile& profile, const CallTree& tree, const FileOpener& open) = nullptr;
  /// Whether its names came from the binaries themselves, so that local ones have nothing to add.
  bool has_final_names = false;
  /// Whether it is written from causal experiments, and not from stacks.
  bool holds_experiments = false;
  /// Whether what is written would garble a terminal.
  bool is_binary = false;
  bool needs_single_calls = false;
  bool has_labels = false;

  bool can_write() const { return write != nullptr || write_events != nullptr || write_files != nullptr; }
};

// For readers.

/// Throws a usage error if `options` ask for another run or a slide.
void expect_one_placed_run(const ReadOptions& options);
/// The offset itself if the binary is not at hand.
FileAddress address_of_offset(LocalBinaries* binaries, ModuleId module, uint64_t file_offset);
/// Throws if it is larger than `limit`. `noun` is as in "a pprof file".
std::vector<uint8_t> read_whole(Input& input, uint64_t limit, std::string_view noun);
void report_damage(Profile& profile, std::string_view damage, std::string_view what_is_kept);

}  // namespace tarry
