#pragma once

// What a perf.data file says about its recording. The kernel's names are spelled out here, as other systems read these
// files too.

#include <map>
#include <string>
#include <vector>

#include <tarry/base/bytes.h>

namespace tarry::perf_data {

/// The bits of an event's `sample_type`.
enum class Field : uint8_t {
  Address = 0,
  Task = 1,
  Time = 2,
  DataAddress = 3,
  Counters = 4,
  Chain = 5,
  Id = 6,
  Cpu = 7,
  Period = 8,
  StreamId = 9,
  Raw = 10,
  Branches = 11,
  Registers = 12,
  Stack = 13,
  Identifier = 16,
};

struct Event {
  std::string name;
  bool is_clock = false;
  /// It only brings news of tasks and mappings.
  bool is_dummy = false;
  uint64_t period = 0;
  uint64_t fields = 0;
  uint64_t counter_format = 0;
  bool is_inherited = false;
  bool stamps_every_record = false;
  bool has_branch_index = false;
  bool has_branch_counters = false;
  uint64_t registers = 0;

  bool has(Field field) const { return (fields >> static_cast<unsigned>(field) & 1U) != 0; }
};

struct Header {
  std::vector<Event> events;
  /// Each CPU or thread has its own id for an event.
  std::map<uint64_t, size_t> event_of_id;
  /// By path.
  std::map<std::string, std::string, std::less<>> build_ids;
  std::string host;
  std::string kernel_release;
  std::string architecture;
  std::string processor;
  std::vector<std::string> command;

  void add_event(Bytes attributes, Bytes ids);
  void add_feature(uint64_t number, Bytes content);
  void add_build_id(uint16_t flags, Bytes body);
};

}  // namespace tarry::perf_data
