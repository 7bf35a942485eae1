#include <wire/heap_board.h>

#include <bit>
#include <cmath>

#include <tarry/base/text.h>
#include <tarry/record/heap/heap_blocks.h>

namespace tarry {
namespace {

/// A point of the history covers at most this fraction of the time before it, so their number grows slowly.
constexpr uint64_t kPointFraction = 500;

constexpr HeapLedger::Metrics kBlockMetrics{
    {heap_metric::kPeak, heap_metric::kLeaked, heap_metric::kLive, heap_metric::kKeptByRuntime},
    heap_metric::kBytes,
    heap_metric::kAllocations,
    heap_metric::kShortLived};

}  // namespace

HeapBlocks::HeapBlocks(LiveProfile& live, uint64_t sample_bytes)
    : profile_(live.profile), sample_bytes_(sample_bytes), ledger_(live, kBlockMetrics) {}

BlockTable& HeapBlocks::blocks_of(const LinkedImage& image) {
  if (latest_image_.first != image.number) latest_image_ = {image.number, &images_[image.number]};
  return *latest_image_.second;
}

HeapAmount HeapBlocks::estimate_for(uint64_t size) const {
  const double weight = -1 / std::expm1(-share(wire::sampled_size(size), sample_bytes_));
  return {static_cast<uint64_t>(std::llround(weight * static_cast<double>(size))),
          static_cast<uint64_t>(std::llround(weight * HeapAmount::kOneBlock))};
}

void HeapBlocks::allocated(LinkedThread& thread, uint64_t address, uint64_t sized_stack, Nanoseconds time) {
  advance_to(time);
  SentStack& sent = thread.stacks[wire::slot_in(sized_stack)];
  if (sent.tag == 0) sent.tag = ledger_.site_for(thread.id, sent.stack);
  const Block block{wire::size_in(sized_stack), sent.tag};
  const Block earlier = blocks_of(*thread.image).add(address, block);
  if (earlier.tag != 0) ledger_.release(earlier.tag, amount_of(earlier.size));
  const HeapAmount amount = amount_of(block.size);
  ledger_.allocate(block.tag, amount, time);
  size_classes_[std::bit_width(wire::sampled_size(block.size) - 1)] += amount;
  point_.highest = std::max(point_.highest, ledger_.held());
  ++recorded_;
}

void HeapBlocks::freed(LinkedThread& thread, uint64_t address, bool was_short_lived, Nanoseconds time) {
  advance_to(time);
  const Block block = thread.last_released = blocks_of(*thread.image).take(address);
  // An unknown one dates from before a fork or a pause.
  if (block.tag != 0) ledger_.release(block.tag, amount_of(block.size), was_short_lived);
}

void HeapBlocks::not_freed(LinkedThread& thread, uint64_t address, bool was_short_lived, Nanoseconds time) {
  const Block block = std::exchange(thread.last_released, {});
  if (block.tag == 0) return;
  blocks_of(*thread.image).add(address, block);
  ledger_.hold(block.tag, amount_of(block.size), time);
  if (was_short_lived) ledger_.take_back_short_life(block.tag, amount_of(block.size));
}

void HeapBlocks::kept_by_runtime(const LinkedThread& thread, uint64_t address) {
  const Block block = blocks_of(*thread.image).take(address);
  if (block.tag != 0) ledger_.abandon(block.tag, amount_of(block.size), HeapLedger::KeptByRuntime);
}

/// The dynamic loader's blocks, and the C++ library's reserve for exceptions, which is known by its size where the
/// library is linked in.
bool HeapBlocks::belongs_to_runtime(const Block& block) const {
  const auto module_at = [&](StackId stack) { return profile_.module_name(profile_[profile_[stack].location].module); };
  const StackId stack = ledger_.stack_of(block.tag);
  if (module_at(stack).starts_with("ld-linux") || runtime_stacks_.contains(stack)) return true;
  const std::string_view caller = module_at(profile_[stack].caller);
  const bool is_in_initializer = caller.starts_with("ld-linux") || caller.starts_with("libc.so");
  // The C library calls an initializer straight from its start, and `main` through one more function.
  const bool is_in_main = caller.starts_with("libc.so") && module_at(profile_[profile_[stack].caller].caller) == caller;
  return is_in_initializer && !is_in_main &&
         (module_at(stack).starts_with("libstdc++") || block.size == 72704 || block.size == 73728);
}

void HeapBlocks::ended(const LinkedImage& image) {
  add_point();
  blocks_of(image).visit([&](const Block& block) {
    const HeapAmount amount = amount_of(block.size);
    if (image.end == ImageEnd::Replaced) {
      ledger_.release(block.tag, amount);
    } else if (image.end == ImageEnd::Stopped) {
      ledger_.abandon(block.tag, amount, HeapLedger::Live);
    } else {
      ledger_.abandon(block.tag, amount, belongs_to_runtime(block) ? HeapLedger::KeptByRuntime : HeapLedger::Leaked);
    }
  });
  images_.erase(image.number);
  latest_image_ = {};
  point_.highest = ledger_.held();
}

void HeapBlocks::advance_to(Nanoseconds time) {
  if (time >= point_end_) {
    add_point();
    point_end_ = time + std::max(kMillisecond, time / kPointFraction);
  }
  point_.time = std::max(point_.time, time);
}

void HeapBlocks::add_point() {
  point_.live = ledger_.held();
  std::vector<HeapHistory::Point>& points = profile_.heap.points;
  if (points.empty() || point_.live != points.back().live || point_.highest > point_.live) points.push_back(point_);
  point_.highest = point_.live;
}

void HeapBlocks::flush(Nanoseconds time) {
  if (time >= point_end_) add_point();
  ledger_.flush(time);
  profile_.heap.sizes.clear();
  profile_.status.samples = 0;
  for (size_t bits = 0; bits < size_classes_.size(); ++bits) {
    const HeapAmount& amount = size_classes_[bits];
    if (amount.fine_blocks > 0) profile_.heap.sizes.push_back({uint64_t{1} << bits, amount.blocks(), amount.bytes});
    profile_.status.samples += amount.blocks();
  }
}

}  // namespace tarry
