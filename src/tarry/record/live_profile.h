#pragma once

#include <map>
#include <memory>
#include <mutex>

#include <tarry/binary/object_file.h>
#include <tarry/binary/pe/pe_image.h>
#include <tarry/model/call_block.h>
#include <tarry/model/profile.h>
#include <tarry/model/samples.h>

namespace tarry {

/// A profile while it is recorded. The recorder adds to it and a `LiveStore` takes from it, each holding `mutex`.
struct LiveProfile {
  std::mutex mutex;
  Profile profile;
  /// Samples that the store has not taken yet.
  SampleBatch samples;
  std::vector<Level> levels;
  std::vector<CallBlock> calls;
  /// The very files that were mapped, opened at once because they may be replaced or deleted later.
  std::map<ModuleId, ObjectFile::Shared> binaries;
  std::map<ModuleId, PeImage::Shared> images;
};

/// Names and saves a `LiveProfile` on threads of its own, so that the recorder never waits for a disk.
class LiveStore {
 public:
  virtual ~LiveStore() = default;

  /// The program has started. Destroying the store before this leaves nothing behind.
  virtual void start() = 0;
  /// Why saving has stopped; empty while it works.
  virtual std::string failure() const = 0;
  /// Saves the rest and waits for it.
  virtual void finish() = 0;
  /// Where the profile is. `finish` may change that, and leaves it empty if the profile is lost.
  virtual std::string path() const = 0;
};

}  // namespace tarry
