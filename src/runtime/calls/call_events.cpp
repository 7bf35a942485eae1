#include <cxxabi.h>
#include <runtime/calls/call_events.h>
#include <runtime/stacks/announce_code.h>
#include <runtime/stacks/linked_thread.h>
#include <sys/rseq.h>
#include <wire/calls_board.h>

#include <algorithm>
#include <csignal>
#include <cstring>
#include <optional>
#include <utility>

namespace tarry::runtime {

[[gnu::used]] constinit thread_local CallCursor call_cursor asm("tarry_call_cursor"){};

namespace {

constexpr uint64_t kLongestCustomEvent = 64U << 10U;

constinit std::atomic<uint32_t> announced_image = 0;
constinit thread_local uint32_t image_of_last_entry = 0;
constinit thread_local bool is_recording = false;

/// Keeps out signal handlers, and instrumented code that the runtime itself calls.
template <class Body>
void undisturbed(const Body& body) {
  if (is_recording) return;
  const uint64_t all = ~uint64_t{0};
  uint64_t before = 0;
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &all, &before, sizeof all);
  is_recording = true;
  call_cursor.written = nullptr;
  body();
  is_recording = false;
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &before, nullptr, sizeof before);
}

uint64_t call_stamp(wire::LinkControl& control) {
#ifdef __x86_64__
  if (wire::board_of<wire::CallsBoard>(control).uses_tsc) return __builtin_ia32_rdtsc();
#endif
  return read_clock() - control.epoch;
}

/// A hook that a signal interrupts must start again, which takes the kernel's restartable sequences.
void open_quick_way(RingWriter& writer, wire::LinkControl& control) {
  const auto* sequence =
      reinterpret_cast<const rseq*>(static_cast<const char*>(__builtin_thread_pointer()) + __rseq_offset);
  if (!wire::board_of<wire::CallsBoard>(control).uses_tsc || __rseq_size == 0 ||
      static_cast<int32_t>(sequence->cpu_id) < 0)
    return;
  const RingWriter::Window window = writer.window(4);
  call_cursor = {window.written, window.limit,    window.origin,
                 detail::image,  current_image(), __rseq_offset + static_cast<ptrdiff_t>(offsetof(rseq, rseq_cs))};
}

void put_custom_event(RingWriter& writer, uint64_t stamp, uint64_t type, uint64_t data, uint64_t size) {
  size = std::min(size, kLongestCustomEvent);
  const std::array head{stamp, type, size};
  writer.put_long(wire::EventKind::CustomEvent, head.size() + (size + 7) / 8, [&](uint64_t index) {
    if (index < head.size()) return head[index];
    uint64_t word = 0;
    const uint64_t offset = (index - head.size()) * sizeof word;
    std::memcpy(&word, to_pointer(data + offset), std::min(sizeof word, size - offset));
    return word;
  });
}

void mark_exit(void* /*unused*/) {
  if (current_image() != 0) tarry_record_slowly(wire::EventKind::StillThere, 0, 0, nullptr);
}

/// pthread_exit and cancellation leave calls without their exits.
void mark_thread_end(void* /*unused*/) {
  if (current_image() != 0) tarry_record_slowly(wire::EventKind::ThreadEnding, 0, 0, nullptr);
}

constinit std::optional<pthread_key_t> thread_end_key;

[[gnu::constructor]] void watch_for_endings() {
  abi::__cxa_atexit(mark_exit, nullptr, nullptr);
  // Setting a later key allocates, which a hook in a signal handler must not.
  constexpr pthread_key_t kKeysInThread = 32;
  if (pthread_key_t key = 0; pthread_key_create(&key, mark_thread_end) == 0 && key < kKeysInThread)
    thread_end_key = key;
}

}  // namespace

[[gnu::used]] void tarry_record_slowly(wire::EventKind kind, uint64_t address, uint64_t place, const uint64_t* data) {
  using enum wire::EventKind;
  undisturbed([&] {
    LinkedThread* thread = LinkedThread::current();
    wire::LinkControl* control = link_control();
    call_cursor.is_off = thread == nullptr || control == nullptr;
    if (call_cursor.is_off) return;
    // The program's clock stops for as much of this work as it can.
    const uint64_t before = call_stamp(*control);
    RingWriter& writer = thread->writer();
    if (announced_image.exchange(current_image()) != current_image()) announce_all_code(writer, thread->spare_stack());
    writer.window(4);
    const bool is_entry = kind == Entered || kind == EnteredWithArgument;
    // Later, a page fault would make one call in 85 seem to take microseconds, which is enough to spoil p99.
    if (is_entry && std::exchange(image_of_last_entry, current_image()) != current_image()) {
      writer.take_pages();
      if (thread_end_key) pthread_setspecific(*thread_end_key, thread);
    }
    const uint64_t stamp = is_entry ? call_stamp(*control) : before;
    if (kind == CustomEvent) {
      put_custom_event(writer, stamp, 0, data[0], data[1]);
    } else if (kind == TypedEvent) {
      put_custom_event(writer, stamp, data[0], data[1], data[2]);
    } else {
      writer.put_stamped(kind, stamp, address, place, kind == EnteredWithArgument ? data[0] : 0);
    }
    open_quick_way(writer, *control);
  });
}

void announce_binary(uint64_t address) {
  if (current_image() == 0 || announced_image != current_image()) return;
  undisturbed([&] {
    if (LinkedThread* thread = LinkedThread::current()) announce_code(address, thread->writer(), thread->spare_stack());
  });
}

}  // namespace tarry::runtime
