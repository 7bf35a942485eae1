#include <sys/utsname.h>
#include <wire/timer_board.h>

#include <algorithm>
#include <cstdlib>

#include <tarry/base/text.h>
#include <tarry/record/timer/tick_reader.h>

namespace tarry {

TickReader::TickReader(RuntimeLink& link, LiveProfile& live, Tasks& tasks, Nanoseconds period, bool wants_only_kernel)
    : profile_(live.profile),
      reader_(link, live, tasks, wants_only_kernel ? LinkedRows::None : LinkedRows::OnlyProcesses),
      notices_(link.memory().control.tasks),
      period_(std::max(period, tick_)),
      wants_only_kernel_(wants_only_kernel),
      knows_mode_(counts_time_by_ticks()) {
  wire::board_of<wire::TimerBoard>(link.memory().control) = {period_ > tick_ ? period_ : 0, wants_only_kernel};
}

/// The notices go first, so that a thread's end never comes without its last ticks.
std::vector<TimerEvent> TickReader::read() {
  notices_.read([this](const wire::TaskNotice& notice) { on_notice(notice); });
  reader_.read(*this);
  std::ranges::stable_sort(events_, {}, &TimerEvent::time);
  return std::exchange(events_, {});
}

void TickReader::on_notice(const wire::TaskNotice& notice) {
  TimerEvent::Kind kind = notice.executed_by != 0 ? TimerEvent::ProgramStarted : TimerEvent::ThreadStarted;
  if (notice.kind == wire::TaskNotice::Ending) kind = TimerEvent::Ending;
  if (notice.kind == wire::TaskNotice::Refused) kind = TimerEvent::Refused;
  if (notice.kind == wire::TaskNotice::Reaped) kind = TimerEvent::Reaped;
  // A program can have a clock of its own.
  const Nanoseconds now = monotonic_now();
  events_.push_back({kind,
                     {notice.pid, notice.tid, notice.parent},
                     notice.time != 0 ? std::min(notice.time, now) : now,
                     notice.cpu_time,
                     {},
                     notice.executed_by,
                     std::string(up_to_nul({notice.name.data(), notice.name.size()}))});
}

void TickReader::on_event(LinkedThread& thread, const RuntimeEvent& event) {
  if (event.kind != wire::EventKind::Sampled) return;
  const auto [cpu_time, place, user, kernel] = event.values;
  Tick tick{event.time, static_cast<uint32_t>(place >> 32U), thread.stacks[place % wire::kStackSlots].stack, period_,
            wants_only_kernel_};
  // A long system call holds several ticks. Several in the program's own code mean that the signal was blocked, and
  // the thread was elsewhere for all but the last.
  if (knows_mode_ && kernel > user) {
    tick.stack.stack = add_kernel_marker(profile_, tick.stack.stack);
    tick.worth = std::max(period_, (kernel + tick_ / 2) / tick_ * tick_);
  }
  events_.push_back({TimerEvent::Sampled, {thread.image->process.pid, thread.tid}, event.time, cpu_time, tick});
}

bool counts_time_by_ticks() {
  const std::string tickless = read_file("/sys/devices/system/cpu/nohz_full").value_or("");
  return tickless.find_first_of("0123456789") == std::string::npos;
}

std::string obstacle_to_timers() {
  utsname system{};
  uname(&system);
  char* rest = nullptr;
  const unsigned long major = std::strtoul(system.release, &rest, 10);
  const std::pair version(major, std::strtoul(rest + 1, nullptr, 10));
  // Before these, the signal is sent from the tick's interrupt, and not on the way back to the program.
  const bool is_x86 = std::string_view(system.machine) == "x86_64";
  if (version >= std::pair(5UL, is_x86 ? 10UL : 16UL)) return {};
  return std::string("Before Linux ") + (is_x86 ? "5.10" : "5.16") + ", a CPU timer can cut system calls short.";
}

}  // namespace tarry
