#include <tarry/base/byte_cursor.h>
#include <tarry/unwind/cpu.h>

namespace tarry::unwind {
namespace {

uint32_t last_instruction(Bytes code) { return ByteCursor(code, code.size() - 4).u32(); }

std::optional<int64_t> arm64_call_offset(Bytes code) {
  const uint32_t instruction = last_instruction(code);
  if ((instruction & 0xFC000000U) != 0x94000000U) return std::nullopt;
  return static_cast<int32_t>(instruction << 6U) / 16 - 4;  // 26 bits, in words, from the instruction's start.
}

bool ends_in_arm64_call(Bytes code) {
  const bool is_blr = (last_instruction(code) & 0xFEFFF000U) == 0xD63F0000U;  // With the forms that authenticate.
  return is_blr || arm64_call_offset(code);
}

}  // namespace

const Cpu kArm64{.stack_pointer = 31,
                 .frame_pointer = 29,
                 .return_address = 30,
                 .call_pushes = false,
                 .address_mask = (uint64_t{1} << 48U) - 1,
                 .ends_in_call = ends_in_arm64_call,
                 .direct_call_offset = arm64_call_offset};

}  // namespace tarry::unwind
