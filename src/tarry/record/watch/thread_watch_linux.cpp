#include <unistd.h>

#include <algorithm>
#include <bit>

#include <tarry/record/watch/thread_watch.h>

namespace tarry {
namespace {

/// Where only the totals matter, a thread with ticks needs a look no more often than this, and one without, the other.
constexpr Nanoseconds kTotalsInterval = 200 * kMillisecond;
constexpr Nanoseconds kUnsampledInterval = 10 * kMillisecond;
/// Where there are more idle threads than a round can look at, each waits for as long again as it has been idle.
constexpr size_t kIdleLooksInRound = 3;
constexpr Nanoseconds kLongestBackOff = 160 * kMillisecond;
/// After a program has come that nothing announced, more may follow that are as brief as a process can be.
constexpr Nanoseconds kAlertInterval = kMillisecond / 2;
constexpr Nanoseconds kAlertLength = kSecond;
constexpr size_t kCrowd = 32;
constexpr Nanoseconds kNamingInterval = 50 * kMillisecond;

}  // namespace

void ThreadWatch::watch_all(pid_t root, const RecordOptions& options, Nanoseconds now) {
  family_ = Family(root);
  launcher_ = options.has_launcher() ? root : 0;
  started_ = now;
  for (const Family::Member& member :
       options.pid ? family_.look(now) : std::vector<Family::Member>{{root, root, getpid()}}) {
    const std::optional<ThreadTimes> times = ThreadFiles(member.pid, member.tid).times();
    if (!times || member.pid == launcher_) continue;
    Watched& watched = begin(member, now, *times);
    if (options.pid) continue;
    tasks_.renamed(*watched.thread, process_name_for(options.command.front()));
    tasks_.rows().rename(watched.thread->process->id, process_name_for(options.command.front()));
  }
}

void ThreadWatch::take_over(LiveThread& thread, Nanoseconds since) {
  const pid_t pid = thread.process->pid;
  ThreadTimes times = ThreadFiles(pid, thread.tid).times().value_or(ThreadTimes());
  times.running = std::min(times.running, ledgers_.of(thread.id).cpu_time());
  ledgers_.settle(thread.id);
  begin({pid, thread.tid}, since, times);
}

ThreadWatch::Watched& ThreadWatch::begin(const Family::Member& member, Nanoseconds since, const ThreadTimes& times) {
  family_.add(member.pid);
  LiveThread& thread = tasks_.thread(member.pid, member.tid, member.parent);
  ThreadLedger& ledger = ledgers_.of(thread.id);
  ledger.is_sampled = options_.is_sampled;
  threads_.erase(member.tid);
  Watched& watched = threads_.emplace(member.tid, Watched{&thread, {member.pid, member.tid}}).first->second;
  watched.log.emplace(ledger, ledgers_.rules().counts_waits, since, times);
  watched.active_at = since;
  watched.found_at = monotonic_now();
  look_soon(watched);
  return watched;
}

ThreadWatch::Watched& ThreadWatch::add(const Family::Member& member, Nanoseconds time, Nanoseconds running) {
  Watched* known = find(member.tid);
  if (known != nullptr && known->log) return *known;
  if (known != nullptr) tasks_.ended(member.tid);  // Its id has been used again.
  return begin(member, std::max(time - std::min(time, running), started_), {});
}

ThreadWatch::Watched* ThreadWatch::find(pid_t tid) {
  const auto found = threads_.find(tid);
  return found != threads_.end() ? &found->second : nullptr;
}

ThreadWatch::Watched& ThreadWatch::become_first(pid_t pid, pid_t caller, Nanoseconds time, Nanoseconds running) {
  if (Watched* first = find(pid); first != nullptr && first->log) {
    first->active_at = time;
    close(*first);
  }
  const Watched* former = find(caller);
  if (former != nullptr && former->log) {
    auto entry = threads_.extract(caller);
    tasks_.become_first(caller);
    entry.key() = pid;
    entry.mapped().files = {pid, pid};
    entry.mapped().life = Watched::Living;
    threads_.erase(pid);
    return threads_.insert(std::move(entry)).position->second;
  }
  // The caller was seen to be gone before this news came, so its row is closed.
  ThreadTimes times = ThreadFiles(pid, pid).times().value_or(ThreadTimes());
  times.running = running;
  return begin({pid, pid}, time, times);
}

Nanoseconds ThreadWatch::next_round() const {
  if (!looks_often() || threads_.empty()) return next_discovery_;
  return std::max(pace_.next_round(), std::min(earliest_look_, next_discovery_));
}

void ThreadWatch::discover(Nanoseconds now) {
  next_discovery_ = now + (now < alert_until_ ? kAlertInterval : kUnsampledInterval);
  for (const Family::Member& member : family_.look(now, [&](pid_t tid) { return tasks_.find(tid) != nullptr; })) {
    const std::optional<ThreadTimes> times = ThreadFiles(member.pid, member.tid).times();
    if (times && member.pid != launcher_) add(member, monotonic_now(), times->running + times->runnable);
  }
}

bool ThreadWatch::look(Nanoseconds now, bool at_all) {
  if (!at_all && now < next_round()) return false;
  discover(now);
  bool saw_activity = false;
  if (at_all || now >= earliest_look_) {
    earliest_look_ = now + kTotalsInterval;
    for (auto& [tid, watched] : threads_) {
      if ((at_all || now >= watched.next_look) && !watched.is_held) saw_activity |= look_at(watched, now);
      earliest_look_ = std::min(earliest_look_, watched.next_look);
    }
  }
  // If the whole process has gone, its idle threads must not seem to live until their next look.
  const std::set<pid_t> shrunk = shrunk_;
  for (const pid_t pid : shrunk) {
    Watched* first = find(pid);
    if (first != nullptr && first->life == Watched::Living) read_state(*first, now);
    if (first != nullptr && first->life == Watched::Living) shrunk_.erase(pid);
  }
  for (auto& [tid, watched] : threads_) {
    if (shrunk_.empty()) break;
    if (watched.life == Watched::Living && shrunk_.contains(watched.thread->process->pid)) read_state(watched, now);
  }
  shrunk_.clear();
  pace_.end_round(now, was_active_ = saw_activity);
  return !shrunk.empty();
}

bool ThreadWatch::cannot_have_run(const Watched& watched, Nanoseconds now) {
  if (was_active_ || threads_.size() < kCrowd || watched.life != Watched::Living) return false;
  const pid_t pid = watched.thread->process->pid;
  Stillness& still = stillness_[pid];
  if (std::exchange(still.checked_at, now) != now) {
    const std::optional<Nanoseconds> used = cpu_time_of_process(pid);
    if (std::exchange(still.cpu_time, used) != used || !used) still.since = now;
  }
  return watched.read_at >= still.since;
}

bool ThreadWatch::look_at(Watched& watched, Nanoseconds now) {
  const bool is_known = cannot_have_run(watched, now);
  const std::optional<ThreadTimes> times = is_known ? watched.times : watched.files.times();
  if (!is_known) watched.read_at = now;
  if (!times) {
    note_end(watched, Watched::Gone, now);
    return false;
  }
  if (watched.life != Watched::Living) {
    watched.next_look = now + kUnsampledInterval;
    read_state(watched, now);
    return false;
  }
  LookLog& log = *watched.log;
  // A new process runs its parent's program at first, and may end soon after it has left that.
  const pid_t pid = watched.thread->process->pid;
  if (pid == watched.thread->tid && now < watched.found_at + kNamingInterval &&
      !ledgers_.of(watched.thread->id).is_sampled)
    watched.named_at = 0;
  const bool has_changed = std::exchange(watched.times, *times) != *times;
  if (has_changed) watched.active_at = now;
  if (!ledgers_.rules().counts_waits) {
    log.saw_active(now, *times);
    // The first thread of a process lingers after its end, with its last totals.
    if (has_changed ? now >= watched.named_at + kNamingInterval : watched.named_at < watched.active_at + kSecond)
      read_state(watched, now);
    rest(watched, now);
    return has_changed;
  }
  if (log.saw_no_change(now, *times)) {
    if (watched.named_at < watched.active_at && now >= watched.named_at + kNamingInterval) read_state(watched, now);
    rest(watched, now);
    return false;
  }
  watched.active_at = now;
  if (now >= watched.named_at + kNamingInterval) read_state(watched, now);
  const WaitReader::Sighting sighting = waits_.read(*watched.thread, watched.files, *times, true);
  if (sighting.state == WaitReader::Sighting::Blocked) {
    log.saw_blocked(sighting.time, *times, sighting.wait);
  } else {
    log.saw_active(sighting.time, *times);
  }
  if (sighting.state == WaitReader::Sighting::Ended) read_state(watched, now);
  return true;
}

void ThreadWatch::rest(Watched& watched, Nanoseconds now) const {
  const Nanoseconds idle = now - std::min(now, watched.active_at);
  if (looks_often()) {
    const Nanoseconds turn = (threads_.size() - 1) / kIdleLooksInRound * ledgers_.rules().look_period;
    const Nanoseconds gap = std::min({idle, turn, kLongestBackOff});
    // Looks that fall on round times share a round, so the recorder can sleep in between.
    watched.next_look = now + gap - (now + gap) % std::bit_floor(gap / 4 + 1);
  } else {
    const bool has_ticks = ledgers_.of(watched.thread->id).is_sampled;
    watched.next_look = now + (has_ticks ? kTotalsInterval : std::min(idle / 2, kTotalsInterval));
  }
}

void ThreadWatch::read_state(Watched& watched, Nanoseconds now) {
  const std::optional<ThreadState> state = watched.files.state();
  watched.named_at = now;
  if (!state) return note_end(watched, Watched::Gone, now);
  if (state->letter == 'Z' || state->letter == 'X') return note_end(watched, Watched::Ended, now);
  // Amid an exec, the name may be either program's.
  if (state->image == 0) {
    watched.named_at = 0;
    return;
  }
  LiveThread& thread = *watched.thread;
  if (watched.life == Watched::Ended) {  // Another thread has called exec, and has taken its id.
    ThreadLedger& ledger = ledgers_.of(thread.id);
    ledger.is_sampled = options_.is_sampled;
    if (!watched.log)
      watched.log.emplace(ledger, ledgers_.rules().counts_waits, now, watched.files.times().value_or(ThreadTimes()));
    watched.life = Watched::Living;
  }
  tasks_.renamed(thread, state->name);
  const uint64_t before = std::exchange(watched.image, state->image);
  if (std::exchange(watched.is_announced, false) || thread.tid != thread.process->pid || before == state->image) return;
  if (before != 0 || !ledgers_.of(thread.id).is_sampled) alert_until_ = now + kAlertLength;
  tasks_.executed(thread, state->name);
  tasks_.rows().rename(thread.process->id, state->name);
  tasks_.rows().read_command(thread.process->id);
}

void ThreadWatch::note_end(Watched& watched, Watched::Life life, Nanoseconds now) {
  if (watched.life >= life) return;
  if (watched.life == Watched::Living) watched.active_at = now;
  watched.life = life;
  shrunk_.insert(watched.thread->process->pid);
}

void ThreadWatch::close(Watched& watched) {
  watched.log->ended(watched.active_at);
  watched.log.reset();
  ledgers_.close(watched.thread->id);
}

void ThreadWatch::bury() {
  for (auto each = threads_.begin(); each != threads_.end();) {
    Watched& watched = each->second;
    if (watched.life != Watched::Living && watched.log) close(watched);
    if (watched.life != Watched::Gone) {
      ++each;
      continue;
    }
    const pid_t pid = watched.thread->process->pid;
    tasks_.ended(each->first);
    if (!tasks_.has_process(pid)) {
      family_.remove(pid);
      stillness_.erase(pid);
    }
    each = threads_.erase(each);
  }
}

void ThreadWatch::catch_up(bool is_last) {
  for (auto& [tid, watched] : threads_) {
    if (watched.log) watched.log->catch_up(is_last);
  }
}

}  // namespace tarry
