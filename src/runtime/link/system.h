#pragma once

// The runtime talks to the kernel directly. The C library's wrappers set errno, act on thread cancellation, and may be
// the very functions that the runtime replaces.

#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <ctime>
#include <type_traits>

#include <tarry/base/time.h>

/// For what the runtime offers to the program. Everything else is hidden.
#define TARRY_EXPORT extern "C" __attribute__((visibility("default")))

/// Starts the definition of a function that replaces the C library's, free of what its header declares: that a pointer
/// is never null, say, which would let the compiler drop a check.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define TARRY_DEFINE(Returned, name, ...)                              \
  TARRY_EXPORT Returned replacement_of_##name(__VA_ARGS__) asm(#name); \
  Returned replacement_of_##name(__VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

namespace tarry::runtime {

template <class Value>
long to_word(Value value) {
  if constexpr (std::is_pointer_v<Value> || std::is_null_pointer_v<Value>) {
    return reinterpret_cast<long>(value);
  } else {
    return static_cast<long>(value);
  }
}

template <class Value = void>
Value* to_pointer(uint64_t address) {
  return reinterpret_cast<Value*>(address);  // NOLINT(performance-no-int-to-ptr): addresses are data here.
}

/// A bit for each system call that the program's own sandbox would kill it for. See sandbox.h.
inline constinit std::array<std::atomic<uint64_t>, 8> forbidden_calls{};

inline bool is_forbidden(long number) {
  return (forbidden_calls[number / 64].load(std::memory_order_relaxed) >> number % 64 & 1U) != 0;
}

/// Returns the negated error number if it fails.
template <class... Arguments>
long system_call(long number, Arguments... arguments) {
  if (is_forbidden(number)) return -EPERM;
  const long values[6] = {to_word(arguments)...};
#ifdef __x86_64__
  register long fourth asm("r10") = values[3];
  register long fifth asm("r8") = values[4];
  register long sixth asm("r9") = values[5];
  asm volatile("syscall"
               : "+a"(number)
               : "D"(values[0]), "S"(values[1]), "d"(values[2]), "r"(fourth), "r"(fifth), "r"(sixth)
               : "rcx", "r11", "memory");
  return number;
#else
  register long call asm("x8") = number;
  register long first asm("x0") = values[0];
  register long second asm("x1") = values[1];
  register long third asm("x2") = values[2];
  register long fourth asm("x3") = values[3];
  register long fifth asm("x4") = values[4];
  register long sixth asm("x5") = values[5];
  asm volatile("svc 0"
               : "+r"(first)
               : "r"(call), "r"(second), "r"(third), "r"(fourth), "r"(fifth), "r"(sixth)
               : "memory");
  return first;
#endif
}

constexpr uint64_t kSmallestPage = 4096;

/// The kernel reads the mask before it rejects the operation.
inline bool is_readable(uint64_t address) {
  return system_call(SYS_rt_sigprocmask, -1, address - address % kSmallestPage, nullptr, 8) == -EINVAL;
}

/// Zeros, for a type whose first state is all zeros. Only the pages that get touched cost anything. Null on failure.
template <class Value>
Value* map_zeros() {
  const long address = system_call(SYS_mmap, nullptr, sizeof(Value), PROT_READ | PROT_WRITE,
                                   MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (address < 0) return nullptr;
  system_call(SYS_madvise, address, sizeof(Value), MADV_NOHUGEPAGE);
  return to_pointer<Value>(address);
}

/// The same, and zeros again in the child of a fork.
template <class Value>
Value* map_zeros_for_each_process() {
  auto* value = map_zeros<Value>();
  return value != nullptr && system_call(SYS_madvise, value, sizeof(Value), MADV_WIPEONFORK) == 0 ? value : nullptr;
}

/// The program has made reading the time-stamp counter a fault, and the vdso's clock reads it.
inline constinit std::atomic<bool> is_tsc_forbidden = false;

inline Nanoseconds read_clock(clockid_t clock = CLOCK_MONOTONIC) {
  timespec time{};
  if (is_tsc_forbidden.load(std::memory_order_relaxed)) {
    system_call(SYS_clock_gettime, clock, &time);
  } else {
    clock_gettime(clock, &time);
  }
  return time.tv_sec * kSecond + time.tv_nsec;
}

inline timespec to_timespec(Nanoseconds time) {
  return {static_cast<time_t>(time / kSecond), static_cast<long>(time % kSecond)};
}

inline void wait_while(std::atomic<uint32_t>& word, uint32_t value, Nanoseconds longest) {
  const timespec timeout = to_timespec(longest);
  system_call(SYS_futex, &word, FUTEX_WAIT, value, &timeout);
}

}  // namespace tarry::runtime
