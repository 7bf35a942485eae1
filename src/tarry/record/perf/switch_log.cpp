#include <algorithm>

#include <tarry/record/perf/switch_log.h>

namespace tarry {
namespace {

/// A tick that is later than this was not held up by the kernel: the host had taken the virtual CPU away.
constexpr Nanoseconds kLongestHoldUp = 5 * kMillisecond;
constexpr Nanoseconds kShortestSlice = 500 * kMicrosecond;
/// A thread that has not blocked for this long is not looked at until it does.
constexpr Nanoseconds kLongestInterest = 20 * kMillisecond;

}  // namespace

void SwitchLog::change(State state, Nanoseconds time) {
  advance(time);
  if (state == state_) return;
  if (state_ == State::Blocked) {
    // The looks find a short wait only by chance, so it stands for as much as the gap between them.
    const Nanoseconds length = open_.end - state_since_;
    if (wait_.stack.stack && length < wait_.gap) claims_.emplace_back(wait_.stack, wait_.gap - length);
    const bool is_in_open = open_.length() > 0;
    if (is_in_open || !slices_.empty()) wakings_.push_back(slices_.size() - (is_in_open ? 0 : 1));
  }
  if (state == State::Blocked) blocked_at_ = time;
  wait_ = {};
  state_ = state;
  seen_at_ = state_since_ = open_.end;
}

void SwitchLog::sampled(Nanoseconds time) {
  change(State::Running, time);
  seen_at_ = open_.end;
  is_throttled_ = false;
}

void SwitchLog::advance(Nanoseconds time) {
  if (time <= open_.end) return;
  take_sighting(time);
  const Nanoseconds length = time - open_.end;
  const bool stands_alone = length >= kShortestSlice || wait_.stack.stack;
  if (stands_alone) end_slice();
  if (state_ == State::Running) {
    const bool is_timed = rules_.blind_spot == BlindSpot::None && !is_throttled_;
    const Nanoseconds ran_until =
        is_timed ? std::clamp(seen_at_ + rules_.tick_period + kLongestHoldUp, open_.end, time) : time;
    open_.running += ran_until - open_.end;
    open_.runnable += time - ran_until;
    known_.running += ran_until - open_.end;
  } else if (state_ == State::Runnable) {
    open_.runnable += length;
    known_.runnable += length;
  }
  open_.end = time;
  open_.wait = wait_.stack;
  if (stands_alone || open_.length() >= kShortestSlice) end_slice();
}

void SwitchLog::take_sighting(Nanoseconds until) {
  if (!sighting_.stack.stack || sighting_.time > until) return;
  if (state_ == State::Blocked && sighting_.time >= state_since_ && !wait_.stack.stack) wait_ = sighting_;
  sighting_ = {};
}

void SwitchLog::end_slice() {
  if (open_.length() > 0) slices_.push_back(open_);
  open_ = {open_.end, open_.end};
}

bool SwitchLog::needs_look(Nanoseconds horizon) {
  take_sighting(horizon);
  return state_ == State::Blocked ? !wait_.stack.stack : horizon < blocked_at_ + kLongestInterest;
}

void SwitchLog::catch_up(std::optional<ThreadTimes> totals) {
  end_slice();
  ThreadTimes unplaced;
  if (totals && was_woken()) {
    unplaced = {totals->running - std::min(totals->running, known_.running),
                totals->runnable - std::min(totals->runnable, known_.runnable)};
  }
  known_.running += unplaced.running;
  known_.runnable += unplaced.runnable;
  auto waking = wakings_.begin();
  for (size_t index = 0; index < slices_.size(); ++index) {
    Slice slice = slices_[index];
    const auto next = std::upper_bound(waking, wakings_.end(), index);
    const auto take = [&](Nanoseconds& left, Nanoseconds room) {
      const Nanoseconds part = next == waking ? 0 : std::min(left / (wakings_.end() - waking) * (next - waking), room);
      left -= part;
      return part;
    };
    const Nanoseconds switching = take(unplaced.running, slice.blocked());
    const Nanoseconds delay = take(unplaced.runnable, slice.blocked() - switching);
    waking = next;
    if (slice.blocked() == slice.length()) {
      slice.end -= switching + delay;
      ledger_.add(slice);
      slice = {slice.end, slice.end + switching + delay};
    }
    slice.running += switching;
    slice.runnable += delay;
    ledger_.add(slice);
  }
  for (const auto& [stack, worth] : claims_) ledger_.claim_waits(stack, worth);
  slices_.clear();
  wakings_.clear();
  claims_.clear();
}

}  // namespace tarry
