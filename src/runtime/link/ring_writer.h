#pragma once

#include <runtime/link/system.h>
#include <sys/single_threaded.h>
#include <wire/events.h>
#include <wire/link.h>

#include <bit>
#include <optional>

namespace tarry::runtime {

/// Takes a free ring for the rest of the calling thread's life, and gives its number.
std::optional<uint32_t> claim_ring(wire::LinkControl& control, uint32_t image);

/// Appends one thread's events. It waits while the ring is full.
class RingWriter {
 public:
  /// False if there is no room for the ring. A writer only ever opens the same one.
  bool open(wire::LinkControl& control, uint32_t number);
  /// Takes now the page faults that the first lap would have, if it is one of the first few rings.
  void take_pages();

  template <class... Values>
  void put(wire::EventKind kind, Values... values) {
    uint64_t position = begin(kind, sizeof...(values), sizeof...(values));
    (set(position++, values), ...);
    ring_->written.store(position, std::memory_order_release);
  }

  /// `value_at(index)` gives each of `count` values.
  template <class ValueAt>
  void put_long(wire::EventKind kind, uint64_t count, const ValueAt& value_at) {
    uint64_t position = begin(kind, wire::EventHeader::kLong, count + 1);
    set(position++, count);
    for (uint64_t index = 0; index < count; ++index) set(position++, value_at(index));
    ring_->written.store(position, std::memory_order_release);
  }

  /// With a stamp of the caller's.
  template <class... Values>
  void put_stamped(wire::EventKind kind, uint64_t stamp, Values... values) {
    uint64_t position = begin(kind, sizeof...(values), sizeof...(values));
    set(position - 1,
        std::bit_cast<uint64_t>(wire::EventHeader{sizeof...(values), static_cast<uint64_t>(kind), stamp}));
    (set(position++, values), ...);
    ring_->written.store(position, std::memory_order_release);
  }

  /// Where events of up to some size can be written directly: at `origin` plus `written` words, while that is below
  /// `limit`.
  struct Window {
    std::atomic<uint64_t>* written;
    uint64_t limit;
    uint64_t origin;
  };
  /// Waits for room for one event of `words`.
  Window window(uint64_t words);
  /// Until the recorder has dealt with every event.
  void wait_until_read();

 private:
  uint64_t begin(wire::EventKind kind, uint64_t count_field, uint64_t count) {
    const uint64_t position = ring_->written.load(std::memory_order_relaxed);
    if (position + count >= checkpoint_) make_room(position + count + 1);
    // The order of a lone thread's events is that of its ring, and the coarse clock costs a fifth as much.
    const uint64_t stamp = read_clock(__libc_single_threaded != 0 ? CLOCK_MONOTONIC_COARSE : CLOCK_MONOTONIC) - epoch_;
    set(position, std::bit_cast<uint64_t>(wire::EventHeader{count_field, static_cast<uint64_t>(kind), stamp}));
    return position + 1;
  }

  void set(uint64_t position, uint64_t word) { (*words_)[position % wire::kRingWords] = word; }
  void make_room(uint64_t end);
  void wait_until_taken(uint64_t position);

  uint32_t number_;
  wire::RingControl* ring_;
  wire::RingWords* words_;
  wire::LinkControl* control_;
  uint64_t epoch_;
  /// Up to here it can write without a look at the recorder's progress.
  uint64_t checkpoint_;
};

}  // namespace tarry::runtime
