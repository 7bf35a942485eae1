#include <fmt/core.h>

#include <tarry/record/tasks/host_cpu.h>
#include <tarry/record/tasks/remote_memory.h>
#include <tarry/record/watch/wait_reader.h>

namespace tarry {
namespace {

/// A short wait is over before a long read is, and most stacks fit the first.
constexpr std::array<size_t, 3> kStackReads{8U << 10U, 128U << 10U, 4U << 20U};

unwind::Registers registers_in(const BlockedCall& call) {
  unwind::Registers registers;
  registers.pc = call.pc;
  registers.set(kHostCpu.cpu.stack_pointer, call.stack_pointer);
  // vfork keeps its return address in one of these.
  for (size_t index = 0; call.number >= 0 && index < call.arguments.size(); ++index)
    registers.set(kHostCpu.call_arguments[index], call.arguments[index]);
  return registers;
}

}  // namespace

WaitReader::Sighting WaitReader::read(const LiveThread& thread, const ThreadFiles& files, const ThreadTimes& times,
                                      bool polls_code) {
  const Nanoseconds time = monotonic_now();
  const std::optional<BlockedCall> call = files.blocked_call();
  const Sighting active{.time = time};
  if (!call) return active;
  if (call->stack_pointer == 0) return read_without_stack(files);

  const unwind::Registers registers = registers_in(*call);
  StackCapture::Blocked found;
  for (const size_t size : kStackReads) {
    if (buffer_.size() < size) buffer_.resize(size);
    const Bytes stack = read_live_stack(thread.tid, call->stack_pointer, std::span(buffer_).first(size)).bytes;
    if (files.times() != times) return active;
    if (polls_code) tasks_.poll_code(thread, thread.process->code.find(call->pc) == nullptr);
    found = stacks_.capture_blocked(thread, registers, stack);
    if (polls_code && found.captured.quality == StackQuality::CutNoRules &&
        !beyond_repair_.contains(found.captured.stack)) {
      thread.process->mappings.expire();
      tasks_.poll_code(thread, true);
      found = stacks_.capture_blocked(thread, registers, stack);
      if (found.captured.quality == StackQuality::CutNoRules) beyond_repair_.insert(found.captured.stack);
    }
    if (!found.needs_more_stack || stack.size() < size) break;
  }
  const std::string_view kind =
      is_stopped(thread, files, call->number < 0) ? "stopped" : kinds_.kind_of(*call, files, found.frames);
  return {Sighting::Blocked, in_wait(found.captured, kind), time};
}

bool WaitReader::is_stopped(const LiveThread& thread, const ThreadFiles& files, bool is_outside_call) {
  // The look is slow, and a signal stops a whole process. So one look answers for its other threads for a moment.
  constexpr Nanoseconds kMoment = 300 * kMicrosecond;
  const Nanoseconds now = monotonic_now();
  if (!is_outside_call && unstopped_.first == thread.process->pid && now < unstopped_.second + kMoment) return false;
  const char letter = files.state().value_or(ThreadState()).letter;
  if (letter == 'T' || letter == 't') return true;
  unstopped_ = {thread.process->pid, now};
  return false;
}

WaitReader::Sighting WaitReader::read_without_stack(const ThreadFiles& files) {
  const std::optional<ThreadState> state = files.state();
  const Nanoseconds time = monotonic_now();
  if (!state || state->letter == 'Z' || state->letter == 'X') return {Sighting::Ended, {}, time};
  if (state->letter == 'R' || state->is_exiting) return {Sighting::Active, {}, time};
  if (files.is_guarded()) {
    profile_.report({"waits-not-read", Severity::Warning,
                     fmt::format("This user may not read the memory of {}, so its waits have no stack. Launch it with "
                                 "tarry if it was running already, or run tarry as root.",
                                 state->name)});
  }
  return {Sighting::Blocked, in_wait({}, "other"), time};
}

CapturedStack WaitReader::in_wait(CapturedStack stack, std::string_view kind) {
  return {profile_.add_marker(stack.stack, fmt::format("{}{}]", marker::kBlockedPrefix, kind)), stack.quality};
}

}  // namespace tarry
