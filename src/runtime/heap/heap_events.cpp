#include <runtime/heap/heap_events.h>
#include <runtime/stacks/linked_thread.h>

#include <bit>

namespace tarry::runtime {
namespace {

constinit RingWriter* kept_writer = nullptr;

/// Of a value in (0, 1], to within 1e-8. The runtime does without the maths library.
double natural_log(double value) {
  constexpr double kLogOfTwo = 0.6931471805599453;
  constexpr uint64_t kFraction = (uint64_t{1} << 52U) - 1;
  const auto bits = std::bit_cast<uint64_t>(value);
  const auto fraction = std::bit_cast<double>((bits & kFraction) | std::bit_cast<uint64_t>(1.0));
  const double ratio = (fraction - 1) / (fraction + 1);
  double series = 0;
  for (int term = 15; term > 0; term -= 2) series = series * ratio * ratio + 1.0 / term;
  return 2 * ratio * series + (static_cast<int>(bits >> 52U) - 1023) * kLogOfTwo;
}

/// Exponential gaps give every byte the same chance, whatever came before it.
int64_t draw_gap(uint64_t mean) {
  heap_thread.random += 0x9E3779B97F4A7C15;
  const double uniform = static_cast<double>((mix(heap_thread.random, 0) >> 11U) + 1) * 0x1p-53;
  return static_cast<int64_t>(-natural_log(uniform) * static_cast<double>(mean)) + 1;
}

/// Decides on the block that has used up `bytes_to_sample`.
bool take_sample(void* block, uint64_t mean) {
  if (sampled_blocks == nullptr) sampled_blocks = map_zeros_for_each_process<SampledBlocks>();
  if (sampled_blocks == nullptr) return false;
  if (heap_thread.random == 0) {  // The thread had no gap yet.
    heap_thread.random = mix(read_clock(), reinterpret_cast<uint64_t>(&heap_thread));
    heap_thread.bytes_to_sample += draw_gap(mean);
    if (heap_thread.bytes_to_sample > 0) return false;
  }
  heap_thread.bytes_to_sample = draw_gap(mean);
  sampled_blocks->add(reinterpret_cast<uint64_t>(block));
  return true;
}

}  // namespace

void record_block(void* block, size_t size, const WalkStart& start) {
  wire::LinkControl* control = link_control();
  const uint64_t mean = control != nullptr ? wire::board_of<wire::HeapBoard>(*control).sample_bytes : 0;
  if (mean == 0) heap_thread.bytes_to_sample = 0;
  if (mean != 0 && !take_sample(block, mean)) return;
  if (LinkedThread* thread = LinkedThread::current()) {
    const uint32_t slot = thread->send_stack(start);
    thread->writer().put(wire::EventKind::Allocated, to_word(block), wire::sized_stack(size, slot));
    if (heap_thread.allocates_for_runtime) thread->writer().put(wire::EventKind::RuntimeStack, slot);
  }
}

bool record_free(void* block) {
  if (sampled_blocks != nullptr && !sampled_blocks->remove(reinterpret_cast<uint64_t>(block))) return false;
  LinkedThread* thread = LinkedThread::current();
  if (thread == nullptr) return false;
  const bool is_newest = heap_thread.newest_block == block;
  thread->writer().put(is_newest ? wire::EventKind::FreedAtOnce : wire::EventKind::Freed, to_word(block));
  return true;
}

void record_failed_free(void* block) {
  if (sampled_blocks != nullptr) sampled_blocks->add(reinterpret_cast<uint64_t>(block));
  if (LinkedThread* thread = LinkedThread::current())
    thread->writer().put(wire::EventKind::NotFreed, to_word(block), heap_thread.newest_block == block ? 1U : 0U);
}

void record_kept(void* block) {
  if (block != nullptr) kept_writer->put(wire::EventKind::KeptByRuntime, to_word(block));
}

void record_kept_with(RingWriter& writer) { kept_writer = &writer; }

}  // namespace tarry::runtime
