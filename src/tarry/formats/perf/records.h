#pragma once

#include <optional>

#include <tarry/base/address.h>
#include <tarry/base/time.h>
#include <tarry/formats/perf/header.h>

namespace tarry::perf_data {

enum class RecordType : uint32_t {  // NOLINT(performance-enum-size): it is read as it is stored.
  Mapping = 1,
  Lost = 2,
  Name = 3,
  Fork = 7,
  Sample = 9,
  Mapping2 = 10,
  LostSamples = 13,
  DeferredChain = 22,
  // The rest are perf's own, and have no time.
  Attributes = 64,
  TracingData = 66,
  BuildId = 67,
  EndOfRound = 68,
  HardwareTrace = 71,
  EventUpdate = 78,
  Feature = 80,
  Compressed = 81,
  Compressed2 = 83,
};

struct RecordHeader {
  RecordType type{};
  uint16_t flags = 0;
  uint16_t size = 0;

  bool is_in_kernel() const { return (flags & 7U) == 1; }
  /// By the type: a mapping is of data, a name follows an exec, or a fork was before the recording.
  bool has_special_flag() const { return (flags >> 13U & 1U) != 0; }
};

struct Record {
  RecordHeader header;
  Bytes body;
};

struct RawSample {
  size_t event = 0;
  RuntimeAddress address;
  uint32_t pid = 0;
  uint32_t tid = 0;
  Nanoseconds time = 0;
  std::optional<uint32_t> cpu;
  uint64_t period = 0;
  /// The ids and running totals of the events in its group.
  std::vector<std::pair<uint64_t, uint64_t>> counters;
  /// Leaf first, with markers of the kernel's and the program's parts.
  Bytes chain;
  /// Empty unless the program is a 64-bit one.
  Bytes registers;
  Bytes stack;

  /// What its chain ends in, if the program's part of that comes in a later record.
  std::optional<uint64_t> deferral_cookie() const;
};

/// In a chain, in place of the marker of the program's part. A cookie follows.
constexpr uint64_t kDeferredMarker = -uint64_t{640};

struct RawMapping {
  uint32_t pid = 0;
  RuntimeRange range;
  uint64_t file_offset = 0;
  std::string path;
  std::string build_id;
  uint64_t inode = 0;
  uint64_t generation = 0;
};

/// Zero if it has none.
Nanoseconds time_of(const Header& header, const Record& record);
void decode_sample(const Header& header, const Record& record, RawSample& sample);
RawMapping decode_mapping(const Record& record);

}  // namespace tarry::perf_data
