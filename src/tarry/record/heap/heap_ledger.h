#pragma once

#include <tarry/base/integer_map.h>
#include <tarry/record/live_profile.h>
#include <tarry/record/tasks/stack_capture.h>

namespace tarry {

/// Bytes and blocks. A sampled block stands for a fractional number of them.
struct HeapAmount {
  static constexpr uint64_t kOneBlock = 256;

  uint64_t bytes = 0;
  uint64_t fine_blocks = 0;

  uint64_t blocks() const { return (fine_blocks + kOneBlock / 2) / kOneBlock; }
  bool operator==(const HeapAmount&) const = default;
  HeapAmount operator+(const HeapAmount& other) const { return {bytes + other.bytes, fine_blocks + other.fine_blocks}; }
  HeapAmount operator-(const HeapAmount& other) const { return {bytes - other.bytes, fine_blocks - other.fine_blocks}; }
  void operator+=(const HeapAmount& other) { *this = *this + other; }
  void operator-=(const HeapAmount& other) { *this = *this - other; }
};

/// Sums one kind of memory for each thread and stack, and knows what each held when the whole was largest.
class HeapLedger {
 public:
  /// What a site holds.
  enum Level : uint8_t { Peak, Leaked, Live, KeptByRuntime, LevelCount };

  /// The names of its metrics. Null leaves one out.
  struct Metrics {
    std::array<const char*, LevelCount> levels;
    const char* bytes;
    const char* allocations = nullptr;
    const char* short_lived = nullptr;
  };

  HeapLedger(LiveProfile& live, const Metrics& metrics);

  /// Never zero.
  uint32_t site_for(ThreadId thread, const CapturedStack& stack);
  StackId stack_of(uint32_t site) const { return sites_[site].stack.stack; }

  void allocate(uint32_t site, HeapAmount amount, Nanoseconds time) {
    sites_[site].allocated += amount;
    sites_[site].last_allocation = time;
    hold(site, amount, time);
  }

  /// Without counting an allocation.
  void hold(uint32_t site, HeapAmount amount, Nanoseconds time) {
    touch(site).held += amount;
    held_ += amount.bytes;
    if (held_ <= peak_) return;
    peak_ = held_;
    peak_time_ = time;
    is_at_peak_ = true;
  }

  void release(uint32_t site, HeapAmount amount, bool was_short_lived = false) {
    if (is_at_peak_) note_peak();
    Site& entry = touch(site);
    entry.held -= amount;
    if (was_short_lived) entry.short_lived += amount.fine_blocks;
    held_ -= amount.bytes;
  }

  void take_back_short_life(uint32_t site, HeapAmount amount) { sites_[site].short_lived -= amount.fine_blocks; }

  /// Its process has ended without freeing it.
  void abandon(uint32_t site, HeapAmount amount, Level level) {
    release(site, amount);
    sites_[site].levels[level] += amount;
  }

  uint64_t held() const { return held_; }
  /// Adds what has changed to the profile.
  void flush(Nanoseconds time);

 private:
  struct Site {
    HeapAmount held;
    HeapAmount allocated;
    Nanoseconds last_allocation = 0;
    uint64_t short_lived = 0;
    bool changed_since_peak = false;
    bool changed_since_flush = false;
    ThreadId thread;
    CapturedStack stack;
    /// `Live` leaves out `held`.
    std::array<HeapAmount, LevelCount> levels{};
    std::array<HeapAmount, LevelCount> flushed_levels{};
    HeapAmount flushed_allocated;
    uint64_t flushed_short_lived = 0;
  };

  Site& touch(uint32_t site) {
    Site& entry = sites_[site];
    if (!std::exchange(entry.changed_since_peak, true)) changed_since_peak_.push_back(site);
    if (!std::exchange(entry.changed_since_flush, true)) changed_since_flush_.push_back(site);
    return entry;
  }

  void note_peak();
  void flush_site(Site& site, Nanoseconds time);
  void add_sample(const Site& site, uint64_t count, std::optional<size_t> counted, uint64_t bytes);

  LiveProfile& live_;
  std::array<std::optional<size_t>, LevelCount> level_metrics_;
  std::optional<size_t> bytes_metric_;
  std::optional<size_t> allocations_metric_;
  std::optional<size_t> short_lived_metric_;
  std::vector<uint64_t> weights_;

  IntegerMap<uint32_t> site_indexes_;
  std::vector<Site> sites_ = std::vector<Site>(1);
  std::vector<uint32_t> changed_since_peak_;
  std::vector<uint32_t> changed_since_flush_;
  uint64_t held_ = 0;
  uint64_t peak_ = 0;
  Nanoseconds peak_time_ = 0;
  /// The sites do not know of the latest peak yet.
  bool is_at_peak_ = false;
};

}  // namespace tarry
