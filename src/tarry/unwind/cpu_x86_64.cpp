#include <algorithm>

#include <tarry/base/byte_cursor.h>
#include <tarry/unwind/cpu.h>

namespace tarry::unwind {
namespace {

std::optional<int64_t> x64_call_offset(Bytes code) {
  ByteCursor call(code, code.size() - 5);
  if (call.u8() != 0xE8) return std::nullopt;
  return call.read<int32_t>();
}

bool ends_in_x64_call(Bytes code) {
  const auto back = [&](size_t distance) { return distance <= code.size() ? code[code.size() - distance] : 0; };
  if (x64_call_offset(code)) return true;
  // An indirect call is 0xFF with 2 in the middle of the next byte; its operand decides its length.
  for (const size_t length : {2, 3, 4, 6, 7}) {
    if (back(length) == 0xFF && (back(length - 1) & 0x38U) == 0x10) return true;
  }
  return false;
}

/// `mov $NUMBER, %eax; syscall`
bool ends_in_x64_clone(Bytes code) {
  constexpr uint32_t kClone = 56;
  constexpr uint32_t kClone3 = 435;
  ByteCursor call(code, code.size() - 7);
  if (call.u8() != 0xB8) return false;
  const uint32_t number = call.u32();
  return (number == kClone || number == kClone3) && call.u16() == 0x050F;
}

/// Whether it aligns the stack pointer, subtracts a register from it, or sets it from another than the frame pointer.
bool has_x64_varying_frame(Bytes code) {
  for (size_t offset = 0; offset + 3 <= code.size(); ++offset) {
    const uint8_t prefix = code[offset];
    const uint8_t operation = code[offset + 1];
    const uint8_t operands = code[offset + 2];
    if ((prefix != 0x48 && prefix != 0x4C) || (operands & 0xC7U) != 0xC4) continue;
    const bool is_leave = prefix == 0x48 && operands == 0xEC;
    const bool is_and = (operation == 0x83 || operation == 0x81) && operands == 0xE4;
    if (is_and || operation == 0x29 || (operation == 0x89 && !is_leave)) return true;
  }
  return false;
}

/// Compilers mix other instructions into a prologue, so this looks for bytes and does not decode.
std::optional<uint64_t> size_of_x64_locals(Bytes code) {
  constexpr uint32_t kSetFramePointer = 0xE58948;  // mov %rsp, %rbp
  constexpr uint32_t kSubtractByte = 0xEC8348;     // sub $N, %rsp
  constexpr uint32_t kSubtractWord = 0xEC8148;
  constexpr uint32_t kAddByte = 0xC48348;  // For -128.
  constexpr int32_t kProbedPage = 4096;    // Protection against stack clashes takes a large frame in such steps.
  constexpr size_t kLongestPrologue = 128;
  if (has_x64_varying_frame(code)) return std::nullopt;
  std::optional<uint64_t> size;
  for (size_t offset = 0; offset + 3 <= std::min(code.size(), kLongestPrologue); ++offset) {
    ByteCursor in(code, offset);
    const uint32_t low = in.u16();
    const uint32_t start = low | uint32_t{in.u8()} << 16U;
    if (start == kSetFramePointer && !size) size = 0;
    if (!size || (start != kSubtractByte && start != kSubtractWord && start != kAddByte)) continue;
    const int32_t operand = start == kSubtractWord ? in.read<int32_t>() : in.read<int8_t>();
    const int64_t step = start == kAddByte ? -int64_t{operand} : operand;
    if (step > 0) *size += step;
    if (step != kProbedPage) break;
  }
  return size;
}

}  // namespace

const Cpu kX64{.stack_pointer = 7,
               .frame_pointer = 6,
               .return_address = 16,
               .call_pushes = true,
               .address_mask = ~uint64_t{0},
               .ends_in_call = ends_in_x64_call,
               .direct_call_offset = x64_call_offset,
               .ends_in_clone = ends_in_x64_clone,
               .size_of_locals = size_of_x64_locals};

}  // namespace tarry::unwind
