#include <algorithm>

#include <fmt/core.h>

#include <tarry/record/ledger/ledgers.h>

namespace tarry {
namespace {

/// With the store's own delay, this stays under the one second that a killed recorder may lose.
constexpr Nanoseconds kSettlingInterval = 200 * kMillisecond;
constexpr Nanoseconds kShortestLookPeriod = 100 * kMicrosecond;

}  // namespace

Ledgers::Ledgers(const RecordOptions& options, LiveProfile& live, Nanoseconds tick_period, BlindSpot blind_spot)
    : options_(options),
      live_(live),
      rules_{options.what == Template::Wall, tick_period, std::max(kSecond / options.rate, kShortestLookPeriod),
             blind_spot} {
  if (rules_.counts_waits) live.profile.intern(Metric{kWallTime, kUnitNanoseconds});
  live.profile.intern(Metric{kCpuTime, kUnitNanoseconds});
}

void Ledgers::start(Nanoseconds started, Nanoseconds keep_from) {
  started_ = started;
  rules_.keep_from = keep_from;
  next_settling_ = started + kSettlingInterval;
}

bool Ledgers::is_covered(ThreadId thread) const {
  const Thread& row = live_.profile.threads[thread];
  return options_.thread.empty() || options_.covers_thread(row.tid, live_.profile[row.name]);
}

ThreadLedger& Ledgers::of(ThreadId thread) { return ledgers_.try_emplace(thread, live_.profile, rules_).first->second; }

void Ledgers::settle_all(bool is_last) {
  for (auto& [thread, ledger] : ledgers_) {
    ledger.settle(entries_, is_last);
    enter(thread);
  }
  next_settling_ = monotonic_now() + kSettlingInterval;
}

void Ledgers::settle(ThreadId thread) {
  of(thread).settle(entries_, true);
  enter(thread);
}

void Ledgers::begin_program(ThreadId thread) {
  of(thread).begin_program(entries_);
  enter(thread);
}

void Ledgers::close(ThreadId thread) {
  settle(thread);
  const ThreadLedger& ledger = of(thread);
  const ProcessId process = live_.profile.threads[thread].process;
  ProcessTotals::Account& account = totals_[process];
  account.pid = live_.profile.processes[process].pid;
  if (!account.total) account.parent = live_.profile.processes[process].parent;
  account.charged += ledger.cpu_time();
  if (!account.thread || ledger.end() >= account.ended_at) {
    account.thread = thread;
    account.ended_at = std::max(ledger.end(), started_);
    account.is_sampled = ledger.is_sampled;
    account.is_kept = account.ended_at >= rules_.keep_from;
  }
  if (is_covered(thread)) live_.profile.status.tail_time += ledger.since_tick();
  ledgers_.erase(thread);
}

void Ledgers::reaped(ProcessId process, pid_t parent, Nanoseconds total) {
  ProcessTotals::Account& account = totals_[process];
  account.pid = live_.profile.processes[process].pid;
  account.parent = parent;
  account.total = total;
  if (!account.thread) account.ended_at = monotonic_now();
}

void Ledgers::finish() {
  // Threads that are still there belong to processes that have no total yet, and are within none.
  for (const auto& [thread, ledger] : ledgers_) {
    ProcessTotals::Account& account = totals_[live_.profile.threads[thread].process];
    account.charged += ledger.cpu_time();
    if (!account.total) account.ended_at = 0;
  }
  totals_.find_missing(
      [&](const ProcessTotals::Account& account, Nanoseconds amount) {
        enter_missing(account.thread, account.ended_at, amount,
                      account.is_sampled ? Unseen::StartAndExit : Unseen::NotSampled);
      },
      [&](const ProcessTotals::Account& parent, Nanoseconds amount) {
        Profile& profile = live_.profile;
        const StringId name = profile.intern("[processes that ended unseen]");
        const ProcessId unseen = profile.processes.add({.name = name, .parent = parent.pid, .command = name});
        enter_missing(profile.threads.add({unseen, 0, name}), std::max(started_, parent.ended_at - amount), amount,
                      Unseen::NotSampled);
      });
  report_unseen(
      Unseen::MissedByTick,
      "The kernel's tick never fell in it, as happens to work that starts at a tick and ends before the next. "
      "Perf events can see it: `tarry doctor` says how to allow them.");
  report_unseen(
      Unseen::NotSampled,
      "It is in processes or threads that the sampler could not enter, such as those that a Go program starts "
      "under the timer sampler. `tarry doctor` says how to allow perf events. See which with: tarry hotspots --by "
      "process "
      "--root '[not sampled]'");
}

void Ledgers::enter_missing(ThreadId thread, Nanoseconds start, Nanoseconds amount, Unseen reason) {
  // It may be the work of many threads at once, but one thread's wall time must end with the recording.
  const Nanoseconds length = std::min(amount, monotonic_now() - start);
  const Sample span{.time = start, .stack = stack_for(reason, live_.profile), .count = 0, .duration = length};
  entries_.push_back({span, amount, true, reason, amount - length});
  enter(thread);
}

void Ledgers::report_unseen(Unseen reason, const char* explanation) {
  const Nanoseconds time = unseen_[static_cast<size_t>(reason)];
  const Nanoseconds all = live_.profile.status.cpu_time;
  if (time < 10 * kMillisecond || share(time, all) <= 0.05) return;
  live_.profile.report(
      {"unseen-time", Severity::Warning,
       fmt::format("{} of the CPU time has no stack, and is shown as {}. {}", format_share(time, all),
                   reason == Unseen::MissedByTick ? marker::kMissedByTick : marker::kNotSampled, explanation)});
}

void Ledgers::enter(ThreadId thread) {
  if (!entries_.empty() && !is_covered(thread)) entries_.clear();
  std::ranges::stable_sort(entries_, {}, [](const LedgerEntry& entry) { return entry.sample.time; });
  RunStatus& status = live_.profile.status;
  for (auto& [sample, amount, is_running, unseen, overlap] : entries_) {
    sample.thread = thread;
    sample.time -= std::min(sample.time, started_);
    const std::array<uint64_t, 2> weights{amount - (rules_.counts_waits ? overlap : 0),
                                          is_running ? amount : kNoWeight};
    live_.samples.add(sample, std::span(weights).first(rules_.counts_waits ? 2 : 1));
    status.samples += sample.count;
    if (is_running) status.cpu_time += amount;
    unseen_[static_cast<size_t>(unseen)] += amount;
    if (unseen != Unseen::No) status.unseen_time += amount;
  }
  entries_.clear();
}

}  // namespace tarry
