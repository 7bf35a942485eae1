#include <algorithm>

#include <tarry/base/scale.h>
#include <tarry/record/watch/look_log.h>

namespace tarry {
namespace {

/// The total of a running thread is brought up to date at each of the kernel's ticks, which are at most this far apart.
constexpr Nanoseconds kLongestLag = 10 * kMillisecond;
/// A thread that has been active for less will probably block soon, which gives exact totals.
constexpr Nanoseconds kLongestBurst = 100 * kMillisecond;

}  // namespace

void LookLog::note_totals(const ThreadTimes& times) {
  latest_ = {std::max(latest_.running, times.running), std::max(latest_.runnable, times.runnable),
             std::max(latest_.turns, times.turns)};
}

void LookLog::saw_active(Nanoseconds time, const ThreadTimes& times) {
  note_totals(times);
  if (!counts_waits_) {
    const Nanoseconds end = std::max(time, since_);
    ledger_.add(Slice{std::exchange(since_, end), end, latest_.running - charged_.running});
    charged_ = latest_;
  } else if (time > std::max(since_, idle_until_)) {
    first_active_ = first_active_ != 0 ? std::min(first_active_, time) : time;
    last_active_ = std::max(last_active_, time);
  }
}

void LookLog::saw_blocked(Nanoseconds time, const ThreadTimes& times, const CapturedStack& wait) {
  note_totals(times);
  close(std::max({time, since_, last_active_}), wait);
}

bool LookLog::saw_no_change(Nanoseconds time, const ThreadTimes& times) {
  const bool is_same = wait_.stack && first_active_ == 0 && times == latest_;
  if (is_same) idle_until_ = time;
  return is_same;
}

void LookLog::catch_up(bool is_last) {
  if (first_active_ == 0) {
    if (idle_until_ > since_) ledger_.add(Slice{std::exchange(since_, idle_until_), idle_until_, 0, 0, wait_});
  } else if (is_last || last_active_ > first_active_ + kLongestBurst) {
    close(last_active_, {}, is_last ? 0 : kLongestLag);
  }
}

void LookLog::ended(Nanoseconds time) {
  if (first_active_ == 0 && wait_.stack) idle_until_ = time;
  catch_up(true);
}

void LookLog::close(Nanoseconds end, const CapturedStack& next_wait, Nanoseconds lag) {
  Nanoseconds rest = end - since_;
  const auto take = [&](Nanoseconds wanted) {
    const Nanoseconds taken = std::min(wanted, rest);
    rest -= taken;
    return taken;
  };
  Slice middle;
  middle.running = take(latest_.running - charged_.running);
  // A thread that has been woken looks unchanged until it gets a CPU, so this comes out of the idle time.
  middle.runnable = take(latest_.runnable - charged_.runnable + std::exchange(held_, 0));
  const Nanoseconds idle_end = std::max(idle_until_, since_);
  const Nanoseconds idle = take(idle_end - since_);

  const Nanoseconds halfway = wait_.stack ? idle_end + (end - idle_end) / 2 : idle_end;
  const Nanoseconds head_gap = wait_.stack ? (first_active_ != 0 ? first_active_ : halfway) - idle_end : 0;
  const Nanoseconds tail_gap = next_wait.stack ? end - (first_active_ != 0 ? last_active_ : halfway) : 0;
  const Nanoseconds in_gaps = take(head_gap + tail_gap);
  const Nanoseconds head = scale(in_gaps, head_gap, head_gap + tail_gap);
  end -= take(lag);

  // Where no wait can have been missed, the rest is time that the host of a virtual machine took.
  const bool may_have_missed = next_wait.stack && latest_.turns > charged_.turns + 1;
  if (!may_have_missed) middle.runnable += rest;
  middle.start = since_ + idle + head;
  middle.end = end - (in_gaps - head);
  ledger_.add(Slice{since_, since_ + idle, 0, 0, wait_});
  ledger_.add(Slice{since_ + idle, middle.start, 0, 0, may_have_missed ? CapturedStack() : wait_});
  ledger_.add(middle);
  ledger_.add(Slice{middle.end, end, 0, 0, may_have_missed ? CapturedStack() : next_wait});
  if (may_have_missed) {
    // Between two sightings of waits, each has half of the gap. Beside a look that found it active, so has that look.
    const uint64_t parts = first_active_ != 0 ? 2 : 1;
    ledger_.claim_waits(wait_, head_gap / parts);
    ledger_.claim_waits(next_wait, tail_gap / parts);
  }

  const Nanoseconds surplus = std::min(latest_.running - charged_.running - middle.running, kLongestLag);
  charged_ = latest_;
  charged_.running -= surplus;
  since_ = end;
  wait_ = next_wait;
  first_active_ = last_active_ = idle_until_ = 0;
}

}  // namespace tarry
