#include <runtime/link/next_function.h>
#include <runtime/link/system.h>
#include <runtime/ticks/signal_stack.h>
#include <runtime/ticks/tick_signal.h>
#include <sys/auxv.h>

#include <algorithm>
#include <csignal>
#include <utility>

namespace tarry::runtime {
namespace {

/// What the tick's handler needs beyond the kernel's frame.
constexpr size_t kHandlerRoom = 2048;
/// On a smaller stack, a tick may not fit on top of one of the program's own handlers.
constexpr size_t kRoomForTwo = 64U << 10U;
constexpr stack_t kNoStack{nullptr, SS_DISABLE, 0};

/// Left by ended threads, since mapping and touching one costs more than the rest of a thread's start.
constinit std::array<std::atomic<SignalStack*>, 16> spare_stacks{};
constinit std::atomic<bool> has_small_stack = false;
constinit thread_local SignalStack* own_stack = nullptr;
/// What the program believes while `own_stack` is in place.
constinit thread_local stack_t programs_stack = kNoStack;

stack_t current_stack() {
  stack_t current = kNoStack;
  system_call(SYS_sigaltstack, nullptr, &current);
  return current;
}

/// Puts the thread's own stack in place, unless the program's can take a tick.
bool ensure_room() {
  const stack_t current = current_stack();
  const bool is_enabled = (current.ss_flags & SS_DISABLE) == 0;
  if (is_enabled && current.ss_size >= std::max<size_t>(getauxval(AT_MINSIGSTKSZ), 2048) + kHandlerRoom) return true;
  programs_stack = current;
  const stack_t own{own_stack, 0, sizeof *own_stack};
  return system_call(SYS_sigaltstack, &own, nullptr) == 0;
}

void keep_ticks_out_of_handlers() {
  for (int signal = 1; signal < NSIG; ++signal) {
    KernelAction action{};
    system_call(SYS_rt_sigaction, signal, nullptr, &action, sizeof action.mask);
    action.mask |= kTickSignalBit;
    if ((action.flags & SA_ONSTACK) != 0) system_call(SYS_rt_sigaction, signal, &action, nullptr, sizeof action.mask);
  }
}

}  // namespace

SignalStack* allocate_signal_stack() {
  for (std::atomic<SignalStack*>& spare : spare_stacks) {
    if (SignalStack* stack = spare.exchange(nullptr)) return stack;
  }
  return map_zeros<SignalStack>();
}

void free_signal_stack(SignalStack* stack) {
  for (std::atomic<SignalStack*>& spare : spare_stacks) {
    if (SignalStack* none = nullptr; spare.compare_exchange_strong(none, stack)) return;
  }
  system_call(SYS_munmap, stack, sizeof *stack);
}

bool use_signal_stack(SignalStack* stack) {
  if (own_stack == nullptr) own_stack = stack != nullptr ? stack : allocate_signal_stack();
  return own_stack != nullptr && ensure_room();
}

void give_up_signal_stack() {
  if (own_stack == nullptr || is_forbidden(SYS_sigaltstack)) return;
  if (current_stack().ss_sp != own_stack || system_call(SYS_sigaltstack, &kNoStack, nullptr) == 0)
    free_signal_stack(std::exchange(own_stack, nullptr));
}

TARRY_DEFINE(int, sigaltstack, const stack_t* stack, stack_t* previous) {
  TARRY_NEXT static NextFunction<int(const stack_t*, stack_t*)> next("sigaltstack");
  if (own_stack == nullptr) return next(stack, previous);
  // No tick may come while the thread has a stack that cannot take it.
  uint64_t mask = 0;
  system_call(SYS_rt_sigprocmask, SIG_BLOCK, &kTickSignalBit, &mask, sizeof mask);
  const int result = next(stack, previous);
  if (result == 0 && previous != nullptr && previous->ss_sp == own_stack) *previous = programs_stack;
  if (result == 0 && stack != nullptr) {
    ensure_room();
    if (current_stack().ss_size < kRoomForTwo && !has_small_stack.exchange(true)) keep_ticks_out_of_handlers();
  }
  system_call(SYS_rt_sigprocmask, SIG_SETMASK, &mask, nullptr, sizeof mask);
  return result;
}

TARRY_DEFINE(int, sigaction, int signal, const struct sigaction* action, struct sigaction* previous) {
  TARRY_NEXT static NextFunction<int(int, const struct sigaction*, struct sigaction*)> next("sigaction");
  if (!has_small_stack) return next(signal, action, previous);
  struct sigaction undisturbed = {};
  if (action != nullptr && (action->sa_flags & SA_ONSTACK) != 0) {
    undisturbed = *std::exchange(action, &undisturbed);
    undisturbed.sa_mask.__val[0] |= kTickSignalBit;
  }
  const int result = next(signal, action, previous);
  if (result == 0 && previous != nullptr) previous->sa_mask.__val[0] &= ~kTickSignalBit;
  return result;
}

}  // namespace tarry::runtime
