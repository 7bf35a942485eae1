#include <runtime/link/system.h>
#include <runtime/ticks/host_cpu.h>

#include <algorithm>

namespace tarry::runtime {
namespace {

constexpr greg_t kSystemCallSize = 2;

/// These start again whatever the signal is.
bool always_restarts(const mcontext_t& state) {
  constexpr std::array<greg_t, 7> kCalls{SYS_clone,  SYS_clone3,   SYS_fork,  SYS_vfork,
                                         SYS_execve, SYS_execveat, SYS_ptrace};
  const greg_t call = state.gregs[REG_RAX];
  const greg_t operation = state.gregs[REG_RSI] & FUTEX_CMD_MASK;
  if (call == SYS_futex) return operation != FUTEX_WAIT && operation != FUTEX_WAIT_BITSET;
  return std::ranges::find(kCalls, call) != kCalls.end();
}

}  // namespace

unwind::Registers registers_in(const mcontext_t& state) {
  constexpr std::array<uint8_t, 16> kInDwarfOrder{REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
                                                  REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
                                                  REG_R12, REG_R13, REG_R14, REG_R15};
  unwind::Registers registers;
  registers.pc = {static_cast<uint64_t>(state.gregs[REG_RIP])};
  for (unsigned number = 0; number < kInDwarfOrder.size(); ++number)
    registers.set(number, state.gregs[kInDwarfOrder[number]]);
  return registers;
}

/// The instruction leaves the address after itself in rcx, and the flags in r11.
bool is_about_to_restart(const mcontext_t& state) {
  return state.gregs[REG_RCX] == state.gregs[REG_RIP] + kSystemCallSize &&
         state.gregs[REG_R11] == state.gregs[REG_EFL] && !always_restarts(state);
}

void fail_interrupted_call(mcontext_t& state) {
  state.gregs[REG_RIP] += kSystemCallSize;
  state.gregs[REG_RAX] = -EINTR;
}

}  // namespace tarry::runtime
