#include <tarry/base/byte_cursor.h>
#include <tarry/unwind/frame_reader.h>

namespace tarry::unwind {
namespace {

// The DW_OP_* opcodes that linkers, compilers and assembly libraries use for frames.
enum ExpressionOpcode : uint8_t {
  OpDeref = 0x06,
  OpConst1u = 0x08,
  OpConst1s = 0x09,
  OpConst2u = 0x0A,
  OpConst2s = 0x0B,
  OpConst4u = 0x0C,
  OpConst4s = 0x0D,
  OpConstu = 0x10,
  OpConsts = 0x11,
  OpDrop = 0x13,
  OpAnd = 0x1A,
  OpMinus = 0x1C,
  OpMul = 0x1E,
  OpOr = 0x21,
  OpPlus = 0x22,
  OpPlusConst = 0x23,
  OpShl = 0x24,
  OpShr = 0x25,
  OpGe = 0x2A,
  OpLit0 = 0x30,
  OpLit31 = 0x4F,
  OpBreg0 = 0x70,
  OpBreg31 = 0x8F,
};

/// The value that `opcode` pushes, if it is a constant.
std::optional<uint64_t> constant(uint8_t opcode, ByteCursor& in) {
  if (opcode >= OpLit0 && opcode <= OpLit31) return opcode - OpLit0;
  switch (opcode) {
    case OpConst1u:
      return in.u8();
    case OpConst1s:
      return in.read<int8_t>();
    case OpConst2u:
      return in.u16();
    case OpConst2s:
      return in.read<int16_t>();
    case OpConst4u:
      return in.u32();
    case OpConst4s:
      return in.read<int32_t>();
    case OpConstu:
      return in.uleb();
    case OpConsts:
      return in.sleb();
    default:
      return std::nullopt;
  }
}

std::optional<uint64_t> combine(uint8_t opcode, uint64_t left, uint64_t right) {
  switch (opcode) {
    case OpAnd:
      return left & right;
    case OpOr:
      return left | right;
    case OpPlus:
      return left + right;
    case OpMinus:
      return left - right;
    case OpMul:
      return left * right;
    case OpShl:
      return left << (right & 63U);
    case OpShr:
      return left >> (right & 63U);
    case OpGe:
      return static_cast<int64_t>(left) >= static_cast<int64_t>(right) ? 1 : 0;
    default:
      return std::nullopt;
  }
}

}  // namespace

std::optional<uint64_t> FrameReader::evaluate(Bytes expression, std::optional<uint64_t> cfa) {
  std::array<uint64_t, 16> stack{};
  size_t depth = 0;
  if (cfa) stack[depth++] = *cfa;

  ByteCursor in(expression);
  while (!in.at_end()) {
    const uint8_t opcode = in.u8();
    std::optional<uint64_t> result;
    if (opcode >= OpBreg0 && opcode <= OpBreg31) {
      result = register_value(opcode - OpBreg0);
      if (result) *result += in.sleb();
    } else if (result = constant(opcode, in); !result && depth > 0) {
      const uint64_t top = stack[--depth];
      if (opcode == OpDrop) continue;
      if (opcode == OpDeref) {
        result = memory(top);
      } else if (opcode == OpPlusConst) {
        result = top + in.uleb();
      } else if (depth > 0) {
        result = combine(opcode, stack[--depth], top);
      }
    }
    if (!result || depth == stack.size()) return std::nullopt;
    stack[depth++] = *result;
  }
  if (!in.ok() || depth == 0) return std::nullopt;
  return stack[depth - 1];
}

}  // namespace tarry::unwind
