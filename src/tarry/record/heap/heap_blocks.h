#pragma once

#include <set>

#include <tarry/record/heap/block_table.h>
#include <tarry/record/heap/heap_ledger.h>
#include <tarry/record/link/event_reader.h>

namespace tarry {

/// Follows the blocks that the allocator hands out, in all processes. Times count from the start of the run.
class HeapBlocks {
 public:
  /// With `sample_bytes`, each block stands for those that were passed over.
  HeapBlocks(LiveProfile& live, uint64_t sample_bytes);

  void allocated(LinkedThread& thread, uint64_t address, uint64_t sized_stack, Nanoseconds time);
  void freed(LinkedThread& thread, uint64_t address, bool was_short_lived, Nanoseconds time);
  void not_freed(LinkedThread& thread, uint64_t address, bool was_short_lived, Nanoseconds time);
  void kept_by_runtime(const LinkedThread& thread, uint64_t address);
  void add_runtime_stack(StackId stack) { runtime_stacks_.insert(stack); }
  void ended(const LinkedImage& image);
  void flush(Nanoseconds time);

  uint64_t recorded() const { return recorded_; }

 private:
  /// Its tag is its site in the ledger.
  using Block = TaggedSize;

  BlockTable& blocks_of(const LinkedImage& image);
  HeapAmount amount_of(uint64_t size) const {
    return sample_bytes_ == 0 ? HeapAmount{size, HeapAmount::kOneBlock} : estimate_for(size);
  }
  HeapAmount estimate_for(uint64_t size) const;
  bool belongs_to_runtime(const Block& block) const;
  void advance_to(Nanoseconds time);
  void add_point();

  Profile& profile_;
  uint64_t sample_bytes_;
  HeapLedger ledger_;
  std::map<uint32_t, BlockTable> images_;
  std::pair<uint32_t, BlockTable*> latest_image_;
  std::array<HeapAmount, 64> size_classes_{};
  std::set<StackId> runtime_stacks_;
  uint64_t recorded_ = 0;
  HeapHistory::Point point_;
  Nanoseconds point_end_ = 0;
};

}  // namespace tarry
