#include <linux/audit.h>
#include <linux/seccomp.h>
#include <runtime/link/connection.h>
#include <runtime/link/sandbox.h>
#include <runtime/link/watched_calls.h>

#include <cstddef>
#include <optional>
#include <span>

namespace tarry::runtime {
namespace {

#ifdef __x86_64__
constexpr uint32_t kAuditArchitecture = AUDIT_ARCH_X86_64;
#else
constexpr uint32_t kAuditArchitecture = AUDIT_ARCH_AARCH64;
#endif

constexpr uint32_t kCallCount = forbidden_calls.size() * 64;

/// Runs a filter on a system call whose arguments are unknown, and so takes both ways where it looks at them.
class FilterRun {
 public:
  FilterRun(std::span<const sock_filter> code, uint32_t number) : code_(code), number_(number) {}

  bool may_kill(size_t next = 0, std::optional<uint32_t> value = {}, int branches_left = 24) {
    while (next < code_.size() && --steps_left_ > 0) {
      const sock_filter& step = code_[next++];
      if (step.code == (BPF_RET | BPF_K)) return is_fatal(step.k);
      if (BPF_CLASS(step.code) == BPF_RET) return true;
      if (step.code == (BPF_JMP | BPF_JA)) {
        next += step.k;
      } else if (BPF_CLASS(step.code) != BPF_JMP) {
        value = step.code == (BPF_LD | BPF_W | BPF_ABS) ? load(step.k) : std::nullopt;
      } else if (value && BPF_SRC(step.code) == BPF_K) {
        next += holds(step, *value) ? step.jt : step.jf;
      } else {
        if (branches_left == 0 || may_kill(next + step.jt, value, branches_left - 1)) return true;
        next += step.jf;
      }
    }
    return true;
  }

 private:
  bool is_fatal(uint32_t verdict) const {
    const uint32_t action = verdict & SECCOMP_RET_ACTION_FULL;
    if (action == SECCOMP_RET_ERRNO) return number_ == SYS_rt_sigreturn;
    return action != SECCOMP_RET_ALLOW && action != SECCOMP_RET_LOG;
  }

  static bool holds(const sock_filter& test, uint32_t value) {
    if (BPF_OP(test.code) == BPF_JEQ) return value == test.k;
    if (BPF_OP(test.code) == BPF_JSET) return (value & test.k) != 0;
    return BPF_OP(test.code) == BPF_JGT ? value > test.k : value >= test.k;
  }

  std::optional<uint32_t> load(uint32_t offset) const {
    if (offset == offsetof(seccomp_data, nr)) return number_;
    return offset == offsetof(seccomp_data, arch) ? std::optional(kAuditArchitecture) : std::nullopt;
  }

  std::span<const sock_filter> code_;
  uint32_t number_;
  int steps_left_ = 20'000;
};

template <class Value>
bool can_read(std::span<const Value> values) {
  const auto start = reinterpret_cast<uint64_t>(values.data());
  for (uint64_t offset = 0; offset < values.size_bytes(); offset += kSmallestPage) {
    if (!is_readable(start + offset)) return false;
  }
  return is_readable(start + values.size_bytes() - 1);
}

}  // namespace

void enter_sandbox(const sock_fprog* program) {
  // The kernel will refuse what cannot be read. Where an earlier filter keeps that from being tried, all is forbidden.
  if (is_forbidden(SYS_rt_sigprocmask)) program = nullptr;
  if (program != nullptr && (!can_read(std::span(program, 1)) || program->len == 0 ||
                             !can_read(std::span<const sock_filter>(program->filter, program->len))))
    return;
  // The strict mode allows a few calls, but takes the clock away.
  const auto may_kill = [&](uint32_t number) {
    return program == nullptr || FilterRun({program->filter, program->len}, number).may_kill();
  };
  if (may_kill(SYS_rt_sigreturn) && signal_hooks != nullptr) signal_hooks->stop_signals();
  for (uint32_t number = 0; number < kCallCount; ++number) {
    if (may_kill(number)) forbidden_calls[number / 64] |= uint64_t{1} << number % 64;
  }
  constexpr std::array kNeededCalls{SYS_getpid, SYS_gettid, SYS_mmap, SYS_mremap, SYS_rt_sigprocmask};
  if (link_control() != nullptr && std::ranges::any_of(kNeededCalls, is_forbidden)) link_control()->was_hindered = true;
}

}  // namespace tarry::runtime
