#pragma once

#include <tests/instruments/made_run.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {

struct MadeFunction {
  std::string linker_name;
  uint32_t offset = 0;
  uint32_t size = 0;
  /// Each byte is on a line of its own in `main.c`, from this one on. Zero means no lines.
  uint32_t first_line = 0;
  /// A function that is inlined into its second half.
  std::string inlined;
};

struct MadeImage {
  std::string path;
  /// Sixteen bytes.
  std::string uuid;
  uint64_t start = 0;
  uint64_t size = 0;
  std::vector<MadeFunction> functions;
  bool is_executable = false;
  uint64_t load_tick = 0;
  /// If not zero, it is listed among the images of the shared cache at this base, and not in its process's own list.
  uint64_t cache_base = 0;
};

/// A `.trace` bundle that a test spells out, for one arm64 process.
struct MadeBundle {
  explicit MadeBundle(Generation of) : generation(of) {}

  MadeRun& run(uint64_t number = 1) { return runs.try_emplace(number, generation).first->second; }
  BundleFiles files() const;

  Generation generation;
  std::vector<MadeImage> images;
  std::map<uint64_t, MadeRun> runs;
};

/// An executable "app" at slide 0x4000 with main, half and tiny, and a library with sqrt.
class BundleTest : public ScratchTest {
 protected:
  static constexpr uint64_t kApp = 0x100004000;
  static constexpr uint64_t kLibrary = 0x180000000;
  static constexpr uint64_t kMain = kApp + 0x1000;
  static constexpr uint64_t kHalf = kApp + 0x1040;
  static constexpr uint64_t kTiny = kApp + 0x1060;
  static constexpr uint64_t kSqrt = kLibrary + 0x100;

  static MadeBundle usual_bundle(Generation generation = Generation::V264);
  /// Replaces the folder x.trace.
  void save(const BundleFiles& files) const;
  std::string stacks(const std::string& flags = "") const {
    return succeed("tarry export x.trace --format folded " + flags);
  }
};

}  // namespace tarry::testing
