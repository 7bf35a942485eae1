#pragma once

#include <array>
#include <optional>

#include <tarry/base/address.h>
#include <tarry/base/bytes.h>

namespace tarry::unwind {

/// Registers go by their DWARF numbers. Higher ones, the vector registers, never locate a caller.
constexpr unsigned kRegisterCount = 32;

/// What the unwinder must know of a processor.
struct Cpu {
  unsigned stack_pointer;
  unsigned frame_pointer;
  unsigned return_address;
  /// Whether a call pushes its return address, rather than leave it in a register.
  bool call_pushes;
  /// Clears the signature from a return address.
  uint64_t address_mask;
  /// Whether the last instruction of `code` may be a call.
  bool (*ends_in_call)(Bytes code);
  /// If that is a direct call: its target, counted from the end of `code`.
  std::optional<int64_t> (*direct_call_offset)(Bytes code);
  /// Whether `code` ends in the system call that starts a thread, after which the C library has no unwind rules.
  bool (*ends_in_clone)(Bytes code) = nullptr;
  /// How much stack a function with this `code` takes for its variables, if it keeps a frame pointer. Nothing if
  /// that can vary.
  std::optional<uint64_t> (*size_of_locals)(Bytes code) = nullptr;
};

extern const Cpu kX64;
extern const Cpu kArm64;

/// Register values, of which some may be unknown.
class Registers {
 public:
  RuntimeAddress pc;

  bool has(uint64_t number) const { return number < kRegisterCount && (known_ >> number & 1U) != 0; }
  /// Meaningless unless `has(number)`.
  uint64_t operator[](uint64_t number) const { return values_[number]; }

  void set(unsigned number, uint64_t value) {
    values_[number] = value;
    known_ |= 1U << number;
  }
  void forget_all_but(unsigned number) { known_ &= 1U << number; }

 private:
  std::array<uint64_t, kRegisterCount> values_{};
  uint32_t known_ = 0;
};

}  // namespace tarry::unwind
