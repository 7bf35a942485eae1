#include <runtime/link/connection.h>
#include <runtime/link/ring_writer.h>
#include <sys/prctl.h>

#include <algorithm>

namespace tarry::runtime {
namespace {

/// How often a waiting thread checks that the recorder is still there.
constexpr Nanoseconds kPatience = 50 * kMillisecond;
/// Bounds the memory that threads take before they need it.
constexpr uint32_t kRingsTakenWhole = 64;

std::optional<uint32_t> take_free_ring(wire::LinkControl& control) {
  for (uint32_t number = 0; number < std::min(control.ring_count, wire::kRingCount); ++number) {
    std::atomic<wire::RingState>& state = control.rings[number].state;
    wire::RingState seen = state.load(std::memory_order_relaxed);
    if (seen == wire::RingState::Free && state.compare_exchange_strong(seen, wire::RingState::Claimed)) return number;
  }
  return std::nullopt;
}

}  // namespace

std::optional<uint32_t> claim_ring(wire::LinkControl& control, uint32_t image) {
  std::optional<uint32_t> number = take_free_ring(control);
  if (!number) {  // The recorder may not have freed those of ended threads yet.
    ring_bell(control);
    const timespec pause = to_timespec(kPatience);
    system_call(SYS_nanosleep, &pause, nullptr);
    number = take_free_ring(control);
  }
  if (!number) return std::nullopt;

  wire::RingControl& ring = control.rings[*number];
  ring.image = image;
  ring.pid = static_cast<int32_t>(system_call(SYS_getpid));
  ring.tid = static_cast<int32_t>(system_call(SYS_gettid));
  ring.parent = static_cast<int32_t>(system_call(SYS_getppid));
  ring.executed_by = executed_by(ring.pid);
  ring.name = {};
  system_call(SYS_prctl, PR_GET_NAME, ring.name.data());
  wire::hold_for_life(ring.held_by_thread);
  for (uint32_t limit = 0; limit <= *number && !control.ring_limit.compare_exchange_weak(limit, *number + 1);) continue;
  ring.state = wire::RingState::Open;
  return number;
}

bool RingWriter::open(wire::LinkControl& control, uint32_t number) {
  if (words_ == nullptr) words_ = map_ring(control, number);
  number_ = number;
  ring_ = &control.rings[number];
  control_ = &control;
  epoch_ = control.epoch;
  checkpoint_ = 0;
  return words_ != nullptr;
}

void RingWriter::take_pages() {
  if (number_ < kRingsTakenWhole) system_call(SYS_madvise, words_, sizeof *words_, MADV_POPULATE_WRITE);
}

RingWriter::Window RingWriter::window(uint64_t words) {
  const uint64_t position = ring_->written.load(std::memory_order_relaxed);
  if (position + words > checkpoint_) make_room(position + words);
  const uint64_t lap = position - position % wire::kRingWords;
  const uint64_t end = std::min(checkpoint_, lap + wire::kRingWords);
  return {&ring_->written, end - std::min(end, words - 1), to_word(words_) - lap * sizeof(uint64_t)};
}

void RingWriter::wait_until_read() {
  ring_bell(*control_);
  wait_until_taken(ring_->written);
}

void RingWriter::wait_until_taken(uint64_t position) {
  while (ring_->taken < position && recorder_is_there()) {
    ring_->is_waiting = 1;
    if (ring_->taken < position) wait_while(ring_->is_waiting, 1, kPatience);
  }
}

void RingWriter::make_room(uint64_t end) {
  if (end > ring_->taken + wire::kRingWords / 4) ring_bell(*control_);
  wait_until_taken(end - std::min(end, wire::kRingWords));
  // Ringing early lets the recorder work on one part of the ring while this thread fills another.
  checkpoint_ = std::min(end + wire::kRingWords / 4, ring_->taken + wire::kRingWords);
}

}  // namespace tarry::runtime
