#pragma once

#include <tarry/record/live_profile.h>
#include <tarry/symbolize/find_binary.h>

namespace tarry {

/// Names a recording's locations as they appear, and copies the code of its hot functions into the profile, so that the
/// file answers without the binaries.
class LiveNamer {
 public:
  enum class Pass : uint8_t { Interim, Last };

  explicit LiveNamer(LiveProfile& live) : live_(live) {}

  /// Learns what is hot. The caller holds the profile's lock.
  void count(const SampleBatch& samples);
  /// May take long. It holds the profile's lock only to fetch questions and to enter answers.
  void catch_up(Pass pass);

 private:
  struct SeenFunction {
    ModuleId module;
    FileRange range;
    bool is_stored = false;
  };
  struct Heat {
    uint32_t function = 0;
    uint64_t self = 0;
    /// Of its heaviest call path.
    uint64_t total = 0;
  };

  using Question = std::pair<LocationId, FileAddress>;

  NameSource* names_of(ModuleId module);
  void name_new_locations();
  void answer(ModuleId module, std::span<const Question> questions);
  void report_if_overwritten(ModuleId module);
  std::vector<Heat> rank_functions() const;
  void store_hot_code(Pass pass);

  LiveProfile& live_;
  BinaryFinder finder_;
  std::map<ModuleId, std::unique_ptr<NameSource>> sources_;

  /// By stack id. Guarded by the profile's lock.
  std::vector<uint32_t> samples_;
  /// An index in `functions_` for each location that has been looked at; zero if its code is unknown.
  std::vector<uint32_t> function_of_location_{0};
  std::vector<SeenFunction> functions_{{.is_stored = true}};
  std::map<std::pair<ModuleId, FileAddress>, uint32_t> function_indexes_;
  uint64_t stored_size_ = 0;
};

}  // namespace tarry
