#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <vector>

#include <tarry/base/file.h>

namespace tarry {

struct PerfRecord {
  perf_event_header header;
  Bytes body;
};

/// A perf event and the buffer that the kernel fills for it.
class Ring {
 public:
  /// `size` is a power of two. Nothing if the buffer cannot be mapped; `errno` tells why.
  static std::optional<Ring> map(Descriptor event, size_t size, uint32_t cpu);

  int descriptor() const { return event_.get(); }
  uint32_t cpu() const { return cpu_; }

  /// Takes note of the records that the kernel has finished.
  void refresh();
  /// The oldest of those, valid until `pop`.
  std::optional<PerfRecord> front();
  void pop(const PerfRecord& record);

 private:
  Ring(Descriptor event, MemoryMap memory, uint32_t cpu);
  perf_event_mmap_page& control() const { return *reinterpret_cast<perf_event_mmap_page*>(memory_.bytes().data()); }

  Descriptor event_;
  MemoryMap memory_;
  Bytes data_;
  uint32_t cpu_;
  uint64_t head_ = 0;
  uint64_t tail_ = 0;
  std::vector<uint8_t> unwrapped_;
};

}  // namespace tarry
