#include <runtime/ticks/host_cpu.h>

namespace tarry::runtime {

unwind::Registers registers_in(const mcontext_t& state) {
  constexpr unsigned kStackPointer = 31;
  unwind::Registers registers;
  registers.pc = {state.pc};
  for (unsigned number = 0; number < kStackPointer; ++number) registers.set(number, state.regs[number]);
  registers.set(kStackPointer, state.sp);
  return registers;
}

/// A call that was wound back looks like one that has yet to be made.
bool is_about_to_restart(const mcontext_t& /*state*/) { return false; }
void fail_interrupted_call(mcontext_t& /*state*/) {}

}  // namespace tarry::runtime
