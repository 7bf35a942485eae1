// Sequences of looks and switches that a real recording has only by chance.

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include <tarry/record/ledger/process_totals.h>
#include <tarry/record/perf/switch_log.h>
#include <tarry/record/watch/look_log.h>

namespace tarry::testing {
namespace {

struct OneLedger {
  explicit OneLedger(BlindSpot blind_spot) : rules{true, kMillisecond, kMillisecond, blind_spot} {}

  Nanoseconds running() const {
    Nanoseconds sum = 0;
    for (const LedgerEntry& entry : entries) sum += entry.is_running ? entry.amount : 0;
    return sum;
  }
  double wall_time_in(Nanoseconds from, Nanoseconds until) const {
    Nanoseconds sum = 0;
    for (const LedgerEntry& entry : entries) sum += entry.sample.part_of(entry.amount, from, until);
    return static_cast<double>(sum);
  }

  Profile profile;
  LedgerRules rules;
  ThreadLedger ledger{profile, rules};
  CapturedStack work{profile.add_marker({}, "[work]")};
  CapturedStack wait{profile.add_marker({}, "[wait]")};
  std::vector<LedgerEntry> entries;
};

/// The milliseconds that a thread is charged for ten ticks, a gap, and ten more.
uint64_t charged_around_gap(uint64_t gap_ms, bool is_throttled) {
  OneLedger one(BlindSpot::None);
  Nanoseconds now = kSecond;
  SwitchLog log(one.ledger, one.rules, SwitchLog::State::Running, now, {});
  const auto tick_ten_times = [&] {
    for (int tick = 0; tick < 10; ++tick) {
      log.sampled(now += kMillisecond);
      one.ledger.add(Tick{now, 0, one.work, kMillisecond});
    }
  };
  tick_ten_times();
  if (is_throttled) log.throttled();
  while (gap_ms-- > 0) log.advance(now += kMillisecond);
  tick_ten_times();
  log.catch_up({});
  one.ledger.settle(one.entries, true);
  EXPECT_EQ(one.wall_time_in(0, now), static_cast<double>(now - kSecond));
  return one.running() / kMillisecond;
}

TEST(TickGaps, CountUnlessTheHostTookTheCpu) {
  EXPECT_EQ(charged_around_gap(4, false), 24);
  EXPECT_EQ(charged_around_gap(100, true), 120);
  EXPECT_EQ(charged_around_gap(100, false), 25);
}

RC_GTEST_PROP(Looks, LeaveNoGapAndLoseNoTime, ()) {
  OneLedger one(*rc::gen::element(BlindSpot::None, BlindSpot::Kernel, BlindSpot::BetweenTicks));
  Nanoseconds now = kSecond;
  ThreadTimes times;
  LookLog log(one.ledger, true, now, times);
  const auto some_time = [] { return *rc::gen::resize(100, rc::gen::inRange<Nanoseconds>(1, 30 * kMillisecond)); };
  for (int left = *rc::gen::inRange(1, 60); left > 0; --left) {
    const ThreadTimes more{some_time(), some_time(), *rc::gen::inRange<uint64_t>(1, 4)};
    const Nanoseconds length = more.running + more.runnable + some_time();
    if (*rc::gen::arbitrary<bool>()) log.saw_active(now + length / 2, times);
    if (*rc::gen::arbitrary<bool>()) one.ledger.add(Tick{now + length / 2, 0, one.work, kMillisecond});
    times = {times.running + more.running, times.runnable + more.runnable, times.turns + more.turns};
    log.saw_blocked(now += length, times, one.wait);
    if (*rc::gen::arbitrary<bool>()) {
      RC_ASSERT(log.saw_no_change(now += some_time(), times));
      log.catch_up(false);
      one.ledger.settle(one.entries, false);
    }
  }
  log.ended(now);
  one.ledger.settle(one.entries, true);
  RC_ASSERT(one.running() == times.running);
  RC_ASSERT(one.wall_time_in(0, now) == static_cast<double>(now - kSecond));
  const Nanoseconds from = *rc::gen::resize(100, rc::gen::inRange(kSecond, now));
  RC_ASSERT(std::abs(one.wall_time_in(from, now) - static_cast<double>(now - from)) < 100);
}

TEST(MissingTime, GoesToTheProcessesThatHaveNoTotalOfTheirOwn) {
  ProcessTotals totals;
  const auto add = [&](uint32_t pid, uint64_t parent, Nanoseconds charged, std::optional<Nanoseconds> total) {
    totals[{pid}] = {pid, parent, {pid}, kSecond, true, true, charged, 0, total};
  };
  add(1, 3, 10, 40);
  add(2, 3, 10, {});
  add(3, 0, 10, 100);
  add(4, 0, 10, {});
  std::map<uint64_t, Nanoseconds> missing;
  totals.find_missing([&](const ProcessTotals::Account& account, Nanoseconds time) { missing[account.pid] = time; },
                      [](const ProcessTotals::Account& /*parent*/, Nanoseconds /*time*/) { ADD_FAILURE(); });
  EXPECT_EQ(missing, (decltype(missing){{1, 30}, {2, 20}, {3, 20}}));
}

}  // namespace
}  // namespace tarry::testing
