// Threads and processes start with their creator's delay, and settle before they end.

#include <cxxabi.h>
#include <fcntl.h>
#include <pthread.h>
#include <runtime/causal/forwarding.h>
#include <runtime/link/connection.h>
#include <runtime/stacks/announce_code.h>
#include <runtime/stacks/linked_thread.h>
#include <runtime/ticks/ticks.h>

#include <cstdlib>

namespace tarry::runtime {
namespace {

[[gnu::always_inline]] inline void join_experiments(uint64_t origin, Nanoseconds delay) {
  causal_thread.start(origin, reinterpret_cast<uint64_t>(__builtin_frame_address(0)), delay);
}

/// It takes some microseconds, so where threads end often only a few do it.
void hand_in_scheduler_times() {
  constexpr Nanoseconds kShortestGap = 2'000'000;
  const Nanoseconds now = read_clock();
  if (now < board->last_farewell + kShortestGap) return;
  board->last_farewell = now;
  const long file = system_call(SYS_openat, AT_FDCWD, "/proc/thread-self/schedstat", O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  std::array<char, 64> line{};
  system_call(SYS_read, file, line.data(), line.size() - 1);
  system_call(SYS_close, file);
  char* rest = nullptr;
  board->ended_running += std::strtoull(line.data(), &rest, 10);
  board->ended_runnable += std::strtoull(rest, nullptr, 10);
}

void leave_experiments(void* /*unused*/) {
  hand_in_scheduler_times();
  meet_others();
  board->last_write = read_clock();  // The end of a process flushes its streams and closes its pipes.
  causal_thread.stop();
  stop_ticks();
}

void before_fork() { meet_others(); }
void in_child_of_fork() {
  if (!causal_thread.is_on()) return;
  join_experiments(causal_thread.origin() + 1, causal_thread.delay());
  if (LinkedThread::current() != nullptr) start_ticks();
}

int offer_for_patching(dl_phdr_info* binary, size_t /*size*/, void* linked_thread) {
  LinkedThread& thread = *static_cast<LinkedThread*>(linked_thread);
  for (const ElfW(Phdr) & segment : std::span(binary->dlpi_phdr, binary->dlpi_phnum)) {
    if (segment.p_type == PT_LOAD && (segment.p_flags & PF_X) != 0)
      announce_code(binary->dlpi_addr + segment.p_vaddr, thread.writer(), thread.spare_stack(), link_control());
  }
  return 0;
}

/// Code can be patched safely only while no other thread exists.
void wait_for_patches(LinkedThread& thread) {
  if (!board->has_places || __libc_single_threaded == 0) return;
  dl_iterate_phdr(offer_for_patching, &thread);
  thread.writer().wait_until_read();
}

/// Another library's constructor may create a thread before this one has run.
[[gnu::constructor]] void start_causal_runtime() {
  find_next_functions();
  wire::LinkControl* control = board == nullptr ? link_control() : nullptr;
  LinkedThread* thread = control != nullptr ? LinkedThread::current() : nullptr;
  if (thread == nullptr) return;
  board = &wire::board_of<wire::CausalBoard>(*control);
  wait_for_patches(*thread);
  prepare_ticks();
  pthread_atfork(before_fork, nullptr, in_child_of_fork);
  abi::__cxa_atexit(leave_experiments, nullptr, nullptr);
  join_experiments(0, board->delay_at(read_clock()));
  start_ticks();
}

}  // namespace

std::optional<Inheritance> before_new_thread(uint64_t body, const WalkStart& from) {
  start_causal_runtime();
  if (board == nullptr) return std::nullopt;
  if (!causal_thread.is_on()) return Inheritance{body % 4096, board->delay};
  causal_thread.meet_others(from);
  return Inheritance{body % 4096 + causal_thread.origin_of_child(from), causal_thread.delay()};
}

void on_thread_start(Inheritance inheritance) { join_experiments(inheritance.origin, inheritance.delay); }
void on_thread_end() { leave_experiments(nullptr); }
void on_tick(const unwind::Registers& at) { causal_thread.tick(start_of(at)); }

}  // namespace tarry::runtime
