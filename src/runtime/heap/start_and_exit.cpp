#include <cxxabi.h>
#include <linux/prctl.h>
#include <runtime/heap/deep_binding.h>
#include <runtime/heap/heap_events.h>
#include <runtime/link/next_function.h>
#include <runtime/stacks/linked_thread.h>
#include <stdio_ext.h>
#include <sys/time.h>
#include <sys/wait.h>

#include <csignal>
#include <cstdlib>

/// Frees what the C library keeps until exit. The library is unusable afterwards.
extern "C" void __libc_freeres();  // NOLINT(bugprone-reserved-identifier, readability-identifier-naming)
extern FILE* open_streams asm("_IO_list_all");

namespace tarry::runtime {
namespace {

/// Another thread may have held a lock of the C library when the copy was made.
void end_this_process_soon() {
  sigset_t others;
  sigfillset(&others);
  sigdelset(&others, SIGALRM);
  sigprocmask(SIG_SETMASK, &others, nullptr);
  std::signal(SIGALRM, SIG_DFL);
  const itimerval timer{.it_value = {.tv_sec = 1}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

/// A copy of the process, without its files, lets the C library free what is its own, and reports those blocks. The
/// program's other threads may still need them.
void find_kept_blocks(RingWriter& writer) {
  const long copy = system_call(SYS_clone, 0);
  if (copy == 0) {
    end_this_process_soon();
    system_call(SYS_prctl, PR_SET_DUMPABLE, 0);
    record_kept_with(writer);
    heap_thread.mode = HeapMode::FindingKeptBlocks;
    for (FILE* stream = open_streams; stream != nullptr; stream = stream->_chain) __fpurge(stream);
    if (system_call(SYS_close_range, 0, ~0U, 0) == 0) __libc_freeres();
    system_call(SYS_exit_group, 0);
  }
  while (copy > 0 && system_call(SYS_wait4, copy, nullptr, __WCLONE, nullptr) == -EINTR) continue;
}

void after_destructors(void* /*unused*/) {
  const bool is_sandboxed = std::ranges::any_of(forbidden_calls, [](const auto& word) { return word != 0; });
  if (is_sandboxed || !is_programs_call() || current_image() == 0) return;
  const InAllocator guard;
  LinkedThread* thread = LinkedThread::current();
  if (thread == nullptr) return;
  find_kept_blocks(thread->writer());
  thread->writer().put(wire::EventKind::Exited);
}

/// Whether the program's calls of malloc come here.
bool sees_malloc() {
  const HeapThread before = std::exchange(heap_thread, {.bytes_to_sample = INT64_MAX});
  void* (*const volatile allocate)(size_t) = std::malloc;
  void (*const volatile release)(void*) = std::free;
  void* block = allocate(1);
  const bool was_seen = heap_thread.newest_block == block;
  heap_thread.mode = HeapMode::InAllocator;
  release(block);
  heap_thread = before;
  return was_seen;
}

[[gnu::constructor]] void start_heap_runtime() {
  const bool is_in_charge = sees_malloc();
  const InAllocator guard;
  find_next_functions();
  LinkedThread* thread = LinkedThread::current();
  if (thread == nullptr) return;
  if (is_in_charge) redirect_allocator_symbols();
  if (!is_in_charge) thread->writer().put(wire::EventKind::OwnAllocator);
  // Handlers run in reverse, and the one that calls the destructors is registered after this.
  abi::__cxa_atexit(after_destructors, nullptr, nullptr);
}

}  // namespace

}  // namespace tarry::runtime
