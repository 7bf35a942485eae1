#pragma once

#include <string>
#include <vector>

#include <tarry/model/call_block.h>
#include <tarry/model/profile.h>
#include <tarry/model/samples.h>

namespace tarry {

/// Encodes a growing profile piece by piece. A file is `file_header()` and then `frame_chunk()` of every payload.
/// Framing is apart because it compresses, which needs no lock on the profile.
class TarryEncoder {
 public:
  /// The payloads for `samples` and for all that is new in `profile` since the last call.
  std::vector<std::string> encode(const Profile& profile, const SampleBatch& samples,
                                  std::span<const Level> levels = {}, std::span<const CallBlock> calls = {});
  /// The last payload, which says that the file is whole.
  static std::string encode_ending(const RunStatus& status);

 private:
  class Payloads;

  void encode_description(const Profile& profile, Payloads& out);
  void encode_names(const Profile& profile, Payloads& out);
  void encode_stacks(const Profile& profile, Payloads& out);
  void encode_threads(const Profile& profile, Payloads& out);
  static void encode_samples(const SampleBatch& batch, Payloads& out);
  void encode_heap(const HeapHistory& heap, Payloads& out);

  bool has_run_ = false;
  size_t metrics_ = 0;
  size_t diagnostics_ = 0;
  size_t code_blocks_ = 0;
  size_t heap_points_ = 0;
  size_t experiments_ = 0;
  // The first id of each table that is not written yet.
  uint32_t strings_ = 1;
  uint32_t modules_ = 1;
  uint32_t functions_ = 1;
  uint32_t frames_ = 1;
  uint32_t locations_ = 1;
  uint32_t stacks_ = 1;
  Table<Process> processes_;
  uint32_t mappings_ = 1;
  std::vector<LocationId> unnamed_;
  /// As written, to notice new names.
  Table<Thread> threads_;
};

}  // namespace tarry
