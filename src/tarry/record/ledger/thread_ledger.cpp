#include <algorithm>
#include <cmath>
#include <numeric>

#include <tarry/base/scale.h>
#include <tarry/record/ledger/thread_ledger.h>

namespace tarry {
namespace {

constexpr Nanoseconds kLongestHold = 2 * kSecond;
constexpr size_t kMostHeldSlices = 4096;
constexpr std::string_view kBriefWaits = "[blocked: too short to sample]";
/// How much of the excess is remembered from one settling to the next.
constexpr double kExcessMemory = 0.8;

/// Hands out `amount` in proportion to parts that add up to `whole`, and loses nothing to rounding.
class Shares {
 public:
  Shares(uint64_t amount, uint64_t whole) : amount_(amount), whole_(whole) {}

  uint64_t take(uint64_t part) {
    const uint64_t before = scale(amount_, taken_, whole_);
    return scale(amount_, taken_ += part, whole_) - before;
  }

 private:
  uint64_t amount_;
  uint64_t whole_;
  uint64_t taken_ = 0;
};

template <class Items, class Amount>
uint64_t sum_of(const Items& items, const Amount& amount) {
  uint64_t sum = 0;
  for (const auto& item : items) sum += std::invoke(amount, item);
  return sum;
}

/// Cuts slices into parts of the sizes that the charges ask for, and calls `take(charge, part, amount)`. A part lasts
/// in proportion to its amount, so time stays spread as it was. The slices' amounts and the charges add up alike.
template <class Charges, class Amount, class Take>
void deal(std::span<const Slice> slices, const Amount& amount_of, const Charges& charges, const Take& take) {
  auto charge = charges.begin();
  Nanoseconds wanted = charge->amount;
  for (const Slice& slice : slices) {
    Nanoseconds left = std::invoke(amount_of, slice);
    if (left == 0) take(*charge, slice, 0);
    Shares length(slice.length(), left);
    Shares runnable(slice.runnable, left);
    for (Nanoseconds start = slice.start; left > 0;) {
      while (wanted == 0) wanted = (++charge)->amount;
      const Nanoseconds amount = std::min(left, wanted);
      const Slice part{start, start + length.take(amount), 0, runnable.take(amount)};
      take(*charge, part, amount);
      start = part.end;
      left -= amount;
      wanted -= amount;
    }
  }
}

Sample span_of(const Slice& slice, const CapturedStack& stack, uint32_t count = 0) {
  return {slice.start, {}, kUnknownCpu, stack.stack, count, stack.quality, slice.length()};
}

}  // namespace

StackId stack_for(Unseen reason, Profile& profile) {
  if (reason == Unseen::Kernel) return add_kernel_marker(profile, {});
  if (reason == Unseen::MissedByTick) return profile.add_marker({}, marker::kMissedByTick);
  return profile.add_marker({}, reason == Unseen::NotSampled ? marker::kNotSampled : marker::kStartAndExit);
}

void ThreadLedger::add(Slice slice) {
  cpu_time_ += slice.running;
  end_ = std::max(end_, slice.end);
  if (slice.end <= rules_.keep_from) return;
  if (slice.start < rules_.keep_from) {
    const Nanoseconds kept = slice.end - rules_.keep_from;
    slice = {rules_.keep_from, slice.end, scale(slice.running, kept, slice.length()),
             scale(slice.runnable, kept, slice.length()), slice.wait};
  }
  if (!rules_.counts_waits) slice.runnable = 0;
  if (slice.running + slice.runnable > 0) work_.push_back(slice);
  if (!rules_.counts_waits || slice.blocked() == 0) return;
  if (!slice.wait.stack) return unplaced_waits_.push_back(slice);
  Slice* last = placed_waits_.empty() ? nullptr : &placed_waits_.back();
  if (last != nullptr && last->end == slice.start && last->wait.stack == slice.wait.stack &&
      last->blocked() + slice.blocked() == slice.end - last->start) {
    last->end = slice.end;
  } else {
    placed_waits_.push_back(slice);
  }
}

void ThreadLedger::add(const Tick& tick) {
  if (tick.time >= rules_.keep_from) ticks_.push_back(tick);
}

void ThreadLedger::claim_waits(const CapturedStack& stack, Nanoseconds worth) {
  if (worth > 0 && end_ >= rules_.keep_from) claims_.push_back({stack, worth});
}

void ThreadLedger::settle(std::vector<LedgerEntry>& entries, bool is_last) {
  settle_work(entries, is_last, is_sampled ? Unseen::No : Unseen::NotSampled);
  settle_waits(entries, is_last);
}

void ThreadLedger::begin_program(std::vector<LedgerEntry>& entries) {
  settle_work(entries, true, Unseen::StartAndExit);
  last_stack_ = last_kernel_entry_ = {};
  since_tick_ = 0;
  excess_ = variance_ = 0;
}

Nanoseconds ThreadLedger::longest_chance_gap() const { return 6 * std::max(rules_.tick_period, 4 * kMillisecond); }

bool ThreadLedger::may_wait(const std::vector<Slice>& slices) const {
  return slices.size() < kMostHeldSlices && end_ < slices.front().start + kLongestHold;
}

void ThreadLedger::settle_work(std::vector<LedgerEntry>& entries, bool is_last, Unseen forced) {
  std::ranges::stable_sort(ticks_, {}, &Tick::time);
  const auto later = is_last ? ticks_.end() : std::ranges::upper_bound(ticks_, end_, {}, &Tick::time);
  const Nanoseconds total = sum_of(work_, &Slice::running);
  const std::span<const Tick> due(ticks_.begin(), total > 0 ? later : ticks_.begin());
  if (!work_.empty() && (is_last || !due.empty() || total >= longest_chance_gap() || !may_wait(work_))) {
    enter_work(due.empty() ? std::vector{charge_without_ticks(total, forced)} : charges_for(due, total, forced),
               entries);
    work_.clear();
  }
  ticks_.erase(ticks_.begin(), is_last || total > 0 ? later : ticks_.begin());
}

ThreadLedger::Charge ThreadLedger::charge_without_ticks(Nanoseconds total, Unseen forced) {
  Unseen reason = forced;
  const bool is_chance = total < longest_chance_gap();
  if (reason == Unseen::No && rules_.blind_spot == BlindSpot::Kernel && total >= rules_.tick_period) {
    if (is_chance && last_kernel_entry_.stack) return {last_kernel_entry_, total, nullptr, Unseen::Kernel};
    reason = Unseen::Kernel;
  } else if (reason == Unseen::No && rules_.blind_spot == BlindSpot::BetweenTicks && !is_chance) {
    reason = Unseen::MissedByTick;
  }
  if (reason != Unseen::No) return {{stack_for(reason, profile_)}, total, nullptr, reason};
  since_tick_ += total;
  return {last_stack_.stack ? last_stack_ : CapturedStack{profile_.add_marker({}, marker::kTooShort)}, total};
}

Nanoseconds ThreadLedger::take_unseen(Nanoseconds total, Nanoseconds worth, size_t ticks, Nanoseconds entries_worth) {
  const auto period = static_cast<double>(rules_.tick_period);
  double fresh = (static_cast<double>(total) - static_cast<double>(worth)) / period;
  // A tick delays the thread less in the kernel, where it takes no sample. That draws the ticks to one part of a loop
  // that never waits. The entries keep another time, and measure the same thing.
  const bool never_waits = share(total, work_.back().end - work_.front().start) > 0.9;
  if (never_waits && last_kernel_entry_.stack) fresh = (fresh + static_cast<double>(entries_worth) / period) / 2;
  excess_ = kExcessMemory * excess_ + fresh;
  variance_ = kExcessMemory * kExcessMemory * variance_ + static_cast<double>(ticks);
  bool is_real = false;
  if (rules_.blind_spot == BlindSpot::Kernel) is_real = excess_ >= 1 || entries_worth > 0;
  if (rules_.blind_spot == BlindSpot::BetweenTicks)
    is_real = is_in_step_ = is_in_step_ ? fresh >= 1 : excess_ > 3 * std::sqrt(variance_) + 3;
  if (!is_real || excess_ <= 0) return 0;
  // What earlier ticks were given too much comes off these, but they keep a part.
  const Nanoseconds unseen = std::min(static_cast<Nanoseconds>(excess_ * period), total - std::min(total, worth / 4));
  excess_ -= static_cast<double>(unseen) / period;
  return unseen;
}

std::vector<Nanoseconds> ThreadLedger::gaps_between(std::span<const Tick> ticks, Nanoseconds total) const {
  std::vector<Nanoseconds> gaps;
  Nanoseconds before_slice = 0;
  Nanoseconds reached = 0;
  auto slice = work_.begin();
  for (const Tick& tick : ticks) {
    for (; slice != work_.end() && slice->end <= tick.time; ++slice) before_slice += slice->running;
    const bool is_inside = slice != work_.end() && slice->start < tick.time;
    const Nanoseconds ran =
        before_slice + (is_inside ? scale(slice->running, tick.time - slice->start, slice->length()) : 0);
    gaps.push_back(ran - std::exchange(reached, ran));
  }
  gaps.push_back(total - reached);
  return gaps;
}

std::vector<ThreadLedger::Charge> ThreadLedger::charges_for(std::span<const Tick> ticks, Nanoseconds total,
                                                            Unseen forced) {
  const Nanoseconds entries_worth =
      sum_of(ticks, [](const Tick& tick) { return tick.is_kernel_entry ? tick.worth : 0; });
  const Nanoseconds worth = sum_of(ticks, &Tick::worth) - entries_worth;
  Nanoseconds unseen = total;
  if (worth > 0) {
    unseen =
        forced != Unseen::No ? total - std::min(total, worth) : take_unseen(total, worth, ticks.size(), entries_worth);
  }
  std::vector<Nanoseconds> gaps = gaps_between(ticks, total);
  since_tick_ = unseen == 0 ? gaps.back() : 0;

  // Unseen time that no entry to the kernel explains lies in the gaps that are too long.
  Charge blind{.unseen = forced};
  if (forced == Unseen::No)
    blind.unseen = rules_.blind_spot == BlindSpot::Kernel ? Unseen::Kernel : Unseen::MissedByTick;
  if (blind.unseen == Unseen::Kernel && unseen < longest_chance_gap() && last_kernel_entry_.stack) {
    blind.stack = last_kernel_entry_;
  } else if (unseen > 0 && entries_worth == 0) {
    blind.stack = {stack_for(blind.unseen, profile_)};
  }
  for (size_t index = 0; index < ticks.size(); ++index) gaps[index] -= std::min(gaps[index], ticks[index].worth);
  ++gaps.back();
  Shares in_gaps(entries_worth == 0 ? unseen : 0, std::reduce(gaps.begin(), gaps.end()));
  Shares in_kernel(unseen, entries_worth);
  Shares seen(total - unseen, worth);

  std::vector<Charge> charges;
  for (size_t index = 0; index <= ticks.size(); ++index) {
    blind.amount = in_gaps.take(gaps[index]);
    if (blind.amount > 0) charges.push_back(blind);
    if (index == ticks.size()) break;
    const Tick& tick = ticks[index];
    charges.push_back({tick.stack, (tick.is_kernel_entry ? in_kernel : seen).take(tick.worth), &tick,
                       tick.is_kernel_entry ? Unseen::Kernel : Unseen::No});
    (tick.is_kernel_entry ? last_kernel_entry_ : last_stack_) = tick.stack;
  }
  return charges;
}

void ThreadLedger::enter_work(std::span<const Charge> charges, std::vector<LedgerEntry>& entries) {
  const Charge* current = nullptr;
  deal(work_, &Slice::running, charges, [&](const Charge& charge, const Slice& part, Nanoseconds amount) {
    if (part.runnable > 0) {
      const CapturedStack ready{profile_.add_marker(charge.stack.stack, marker::kRunnable), charge.stack.quality};
      entries.push_back({span_of(part, ready), part.runnable});
    }
    if (amount == 0) return;
    const bool is_first = std::exchange(current, &charge) != &charge;
    if (!rules_.counts_waits && !is_first) {
      if (charge.tick == nullptr) entries.back().sample.duration = part.end - entries.back().sample.time;
      entries.back().amount += amount;
      return;
    }
    Sample sample = span_of(part, charge.stack, is_first && charge.tick != nullptr ? 1 : 0);
    if (charge.tick != nullptr) sample.cpu = charge.tick->cpu;
    if (charge.tick != nullptr && !rules_.counts_waits) {
      sample.time = charge.tick->time;
      sample.duration = 0;
    }
    entries.push_back({sample, amount, true, charge.unseen});
  });
}

void ThreadLedger::settle_waits(std::vector<LedgerEntry>& entries, bool is_last) {
  for (const Slice& slice : placed_waits_) enter_wait(slice, slice.wait, slice.blocked(), entries);
  placed_waits_.clear();
  if (!unplaced_waits_.empty()) {
    if (claims_.empty() && !is_last && may_wait(unplaced_waits_)) return;
    if (claims_.empty()) claims_.push_back({{profile_.add_marker({}, kBriefWaits)}, 1});
    Shares blocked(sum_of(unplaced_waits_, &Slice::blocked), sum_of(claims_, &Charge::amount));
    for (Charge& claim : claims_) claim.amount = blocked.take(claim.amount);
    deal(unplaced_waits_, &Slice::blocked, claims_, [&](const Charge& claim, const Slice& part, Nanoseconds amount) {
      enter_wait(part, claim.stack, amount, entries);
    });
  }
  unplaced_waits_.clear();
  claims_.clear();
}

/// A wait counts as the samples that looks at every period would have given.
void ThreadLedger::enter_wait(const Slice& span, const CapturedStack& stack, Nanoseconds amount,
                              std::vector<LedgerEntry>& entries) {
  uncounted_ += amount;
  entries.push_back({span_of(span, stack, static_cast<uint32_t>(uncounted_ / rules_.look_period)), amount});
  uncounted_ %= rules_.look_period;
}

}  // namespace tarry
