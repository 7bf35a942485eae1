#include <pthread.h>
#include <runtime/link/next_function.h>
#include <runtime/ticks/signal_stack.h>
#include <runtime/ticks/tick_signal.h>
#include <runtime/ticks/ticks.h>
#include <threads.h>

#include <new>
#include <utility>

namespace tarry::runtime {
namespace {

/// Its destructor runs however a thread ends.
constinit pthread_key_t ending_key = 0;
constinit thread_local int timer = -1;
/// The child of a fork has no timers, and may give the same id to one of its own.
constinit thread_local long process_of_timer = 0;

[[gnu::noinline]] void start_ticks_on(SignalStack* stack) {
  pthread_setspecific(ending_key, &ending_key);
  timer = use_signal_stack(stack) ? create_tick_timer() : -1;
  process_of_timer = system_call(SYS_getpid);
}

/// It waits on the new thread's signal stack. A block from malloc would make that thread an arena of its own.
template <class Returned>
struct Launch {
  Returned (*body)(void*);
  void* argument;
  Inheritance inheritance;

  static Returned run(void* stack) {
    const auto [body, argument, inheritance] = *static_cast<Launch*>(stack);
    on_thread_start(inheritance);
    start_ticks_on(static_cast<SignalStack*>(stack));
    return body(argument);  // A tail call, which leaves no frame of tarry's in the thread's stacks.
  }
};

/// `create` takes a body and its argument, and returns zero if it has started the thread.
template <class Returned, class Create>
int create_thread(Returned (*body)(void*), void* argument, const WalkStart& from, const Create& create) {
  const std::optional<Inheritance> inheritance = before_new_thread(reinterpret_cast<uint64_t>(body), from);
  SignalStack* stack = inheritance ? allocate_signal_stack() : nullptr;
  if (stack == nullptr) return create(body, argument);
  const int error = create(&Launch<Returned>::run, new (stack) Launch<Returned>{body, argument, *inheritance});
  if (error != 0) free_signal_stack(stack);
  return error;
}

}  // namespace

void prepare_ticks() {
  handle_tick_signal();
  pthread_key_create(&ending_key, [](void* /*unused*/) {
    on_thread_end();
    stop_ticks();
    give_up_signal_stack();
  });
}

void start_ticks() { start_ticks_on(nullptr); }

void stop_ticks() {
  // The child of a vfork sees its parent's memory, and must leave it as it is.
  if (timer >= 0 && process_of_timer == system_call(SYS_getpid))
    system_call(SYS_timer_delete, std::exchange(timer, -1));
}

TARRY_DEFINE(int, pthread_create, pthread_t* thread, const pthread_attr_t* attributes, void* (*body)(void*),
             void* argument) {
  TARRY_NEXT static NextFunction<int(pthread_t*, const pthread_attr_t*, void* (*)(void*), void*)> next(
      "pthread_create");
  return create_thread(body, argument, caller(),
                       [&](auto* start, void* data) { return next(thread, attributes, start, data); });
}

TARRY_DEFINE(int, thrd_create, thrd_t* thread, thrd_start_t body, void* argument) {
  TARRY_NEXT static NextFunction<int(thrd_t*, thrd_start_t, void*)> next("thrd_create");
  return create_thread(body, argument, caller(), [&](auto* start, void* data) { return next(thread, start, data); });
}

}  // namespace tarry::runtime
