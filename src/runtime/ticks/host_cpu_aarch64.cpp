#include <runtime/ticks/host_cpu.h>

namespace tarry::runtime {

unwind::Registers registers_in(const mcontext_t& state) {
  constexpr unsigned kStackPointer = 31;
  // The address of a fault comes first, then the registers in DWARF's order, then the program counter.
  const uint64_t* values = reinterpret_cast<const uint64_t*>(&state) + 1;
  unwind::Registers registers;
  for (unsigned number = 0; number <= kStackPointer; ++number) registers.set(number, values[number]);
  registers.pc = {values[kStackPointer + 1]};
  return registers;
}

/// A call that was wound back looks like one that has yet to be made.
bool is_about_to_restart(const mcontext_t& /*state*/) { return false; }
void fail_interrupted_call(mcontext_t& /*state*/) {}

}  // namespace tarry::runtime
