#include <sys/mman.h>
#include <unistd.h>

#include <atomic>

#include <tarry/base/byte_reader.h>
#include <tarry/record/perf/ring.h>

namespace tarry {

std::optional<Ring> Ring::map(Descriptor event, size_t size, uint32_t cpu) {
  const size_t length = size + getpagesize();
  void* start = mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_SHARED, event.get(), 0);
  if (start == MAP_FAILED) return std::nullopt;
  return Ring(std::move(event), MemoryMap(start, length), cpu);
}

Ring::Ring(Descriptor event, MemoryMap memory, uint32_t cpu)
    : event_(std::move(event)), memory_(std::move(memory)), data_(memory_.bytes().subspan(getpagesize())), cpu_(cpu) {}

void Ring::refresh() { head_ = std::atomic_ref(control().data_head).load(std::memory_order_acquire); }

std::optional<PerfRecord> Ring::front() {
  if (tail_ == head_) return std::nullopt;
  Bytes bytes = data_.subspan(tail_ % data_.size());
  const auto header = ByteReader(bytes).read<perf_event_header>();  // Records are aligned, so a header never wraps.
  if (header.size > bytes.size()) {
    unwrapped_.assign(bytes.begin(), bytes.end());
    const Bytes rest = data_.first(header.size - bytes.size());
    unwrapped_.insert(unwrapped_.end(), rest.begin(), rest.end());
    bytes = unwrapped_;
  }
  return PerfRecord{header, ByteReader(bytes.first(header.size), sizeof header).rest()};
}

void Ring::pop(const PerfRecord& record) {
  tail_ += record.header.size;
  std::atomic_ref(control().data_tail).store(tail_, std::memory_order_release);
}

}  // namespace tarry
