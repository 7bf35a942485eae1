#pragma once

#include <functional>

#include <tarry/formats/input/archive.h>
#include <tarry/model/profile.h>

namespace tarry::instruments {

/// The folders in `archive` that are trace bundles, each empty or with a closing slash.
std::vector<std::string> bundle_roots(const Archive& archive);

/// The files of a bundle, inflated. What they inflate to in all is limited in proportion to their size on disk.
class BundleFiles {
 public:
  /// Damage to a file is reported to `profile`.
  BundleFiles(const Archive& archive, std::string root, Profile& profile);

  bool has(const std::string& name) const;
  /// The names that start with `prefix`.
  std::vector<std::string> names_under(const std::string& prefix) const;

  /// Both throw if the file is missing or inflates past a limit. A damaged file gives what comes before the damage.
  std::unique_ptr<ByteSource> open(const std::string& name);
  std::vector<uint8_t> read(const std::string& name);
  /// Reads a stream that came from one of the files, under the same limits.
  std::vector<uint8_t> read(std::unique_ptr<ByteSource> source, const std::string& name);

  /// Runs `body`, whose failure costs only `loss`. Returns whether it succeeded.
  bool try_part(const std::string& name, std::string_view loss, const std::function<void()>& body);

 private:
  class Metered;

  const Archive& archive_;
  std::string root_;
  Profile& profile_;
  uint64_t allowance_;
};

}  // namespace tarry::instruments
