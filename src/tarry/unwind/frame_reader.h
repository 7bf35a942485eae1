#pragma once

#include <tarry/unwind/cpu.h>
#include <tarry/unwind/stack_window.h>

namespace tarry::unwind {

/// Reads one frame's registers and stack, and remembers why a read failed.
class FrameReader {
 public:
  FrameReader(const Registers& registers, const StackWindow& window) : registers_(registers), window_(window) {}

  std::optional<uint64_t> register_value(uint64_t number) {
    if (registers_.has(number)) return registers_[number];
    lacked_register_ = true;
    return std::nullopt;
  }

  std::optional<uint64_t> memory(uint64_t address) {
    if (uint64_t value = 0; window_.read(address, value)) return value;
    lacked_memory_ = address;
    return std::nullopt;
  }

  /// The value of a DWARF expression. The expressions of register rules start with the CFA on the stack.
  std::optional<uint64_t> evaluate(Bytes expression, std::optional<uint64_t> cfa = std::nullopt);

  bool lacked_register() const { return lacked_register_; }
  std::optional<uint64_t> lacked_memory() const { return lacked_memory_; }

 private:
  const Registers& registers_;
  const StackWindow& window_;
  bool lacked_register_ = false;
  std::optional<uint64_t> lacked_memory_;
};

}  // namespace tarry::unwind
