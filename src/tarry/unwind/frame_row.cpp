#include <tarry/base/byte_cursor.h>
#include <tarry/unwind/frame_row.h>

namespace tarry::unwind {
namespace {

// The DW_CFA_* opcodes. The last three keep an operand in their low six bits.
enum CfaOpcode : uint8_t {
  CfaNop = 0x00,
  CfaAdvance1 = 0x02,
  CfaAdvance2 = 0x03,
  CfaAdvance4 = 0x04,
  CfaOffsetExtended = 0x05,
  CfaRestoreExtended = 0x06,
  CfaUndefined = 0x07,
  CfaSameValue = 0x08,
  CfaRegister = 0x09,
  CfaRememberState = 0x0A,
  CfaRestoreState = 0x0B,
  CfaDefine = 0x0C,
  CfaDefineRegister = 0x0D,
  CfaDefineOffset = 0x0E,
  CfaDefineExpression = 0x0F,
  CfaExpression = 0x10,
  CfaOffsetExtendedSigned = 0x11,
  CfaDefineSigned = 0x12,
  CfaDefineOffsetSigned = 0x13,
  CfaValueOffset = 0x14,
  CfaValueOffsetSigned = 0x15,
  CfaValueExpression = 0x16,
  CfaNegateReturnAddressState = 0x2D,
  CfaArgumentsSize = 0x2E,
  CfaAdvance = 0x40,
  CfaOffset = 0x80,
  CfaRestore = 0xC0,
};

class RowBuilder {
 public:
  RowBuilder(const FrameDescription& description, FileAddress address)
      : description_(description), wanted_(address - description.code.start) {}

  std::optional<FrameRow> build() {
    if (!run(description_.initial_instructions)) return std::nullopt;
    initial_ = row_;
    if (!run(description_.instructions)) return std::nullopt;
    return row_;
  }

 private:
  using Kind = RegisterRule::Kind;

  bool run(Bytes instructions) {
    ByteCursor cursor(instructions);
    while (!cursor.at_end() && offset_ <= wanted_) {
      if (!execute(cursor)) return false;
    }
    return cursor.ok();
  }

  bool execute(ByteCursor& in) {
    const uint8_t byte = in.u8();
    const uint8_t packed_operand = byte & 0x3FU;
    const uint8_t opcode = byte >= CfaAdvance ? byte & 0xC0U : byte;
    switch (opcode) {
      case CfaNop:
      case CfaNegateReturnAddressState:  // Signatures are masked off in any case.
        return true;
      case CfaArgumentsSize:
        in.uleb();
        return true;
      case CfaAdvance:
        return advance(packed_operand);
      case CfaAdvance1:
        return advance(in.u8());
      case CfaAdvance2:
        return advance(in.u16());
      case CfaAdvance4:
        return advance(in.u32());
      case CfaOffset:
        return set(packed_operand, {Kind::AtOffset, scaled(in.uleb())});
      case CfaRestore:
        return restore(packed_operand);
      case CfaRememberState:
        if (depth_ == remembered_.size()) return false;
        remembered_[depth_++] = row_;
        return true;
      case CfaRestoreState:
        if (depth_ == 0) return false;
        row_ = remembered_[--depth_];
        return true;
      case CfaDefineOffset:
        row_.cfa_offset = static_cast<int64_t>(in.uleb());
        return true;
      case CfaDefineOffsetSigned:
        row_.cfa_offset = scaled(in.sleb());
        return true;
      case CfaDefineExpression:
        row_.cfa_expression = in.take(in.uleb());
        return true;
      default:
        return execute_on_register(opcode, in.uleb(), in);
    }
  }

  bool execute_on_register(uint8_t opcode, uint64_t number, ByteCursor& in) {
    switch (opcode) {
      case CfaDefine:
        return define_cfa(number, static_cast<int64_t>(in.uleb()));
      case CfaDefineSigned:
        return define_cfa(number, scaled(in.sleb()));
      case CfaDefineRegister:
        return define_cfa(number, row_.cfa_offset);
      case CfaRestoreExtended:
        return restore(number);
      case CfaUndefined:
        return set(number, {Kind::Undefined});
      case CfaSameValue:
        return set(number, {Kind::Unchanged});
      case CfaRegister:
        return set(number, {Kind::InRegister, static_cast<int64_t>(in.uleb())});
      case CfaOffsetExtended:
        return set(number, {Kind::AtOffset, scaled(in.uleb())});
      case CfaOffsetExtendedSigned:
        return set(number, {Kind::AtOffset, scaled(in.sleb())});
      case CfaValueOffset:
        return set(number, {Kind::IsOffset, scaled(in.uleb())});
      case CfaValueOffsetSigned:
        return set(number, {Kind::IsOffset, scaled(in.sleb())});
      case CfaExpression:
        return set(number, {Kind::AtExpression, 0, in.take(in.uleb())});
      case CfaValueExpression:
        return set(number, {Kind::IsExpression, 0, in.take(in.uleb())});
      default:
        return false;
    }
  }

  int64_t scaled(uint64_t factor) const { return static_cast<int64_t>(factor * description_.data_alignment); }

  bool advance(uint64_t steps) {
    offset_ += steps * description_.code_alignment;
    return true;
  }

  bool define_cfa(uint64_t number, int64_t offset) {
    row_.cfa_register = number;
    row_.cfa_offset = offset;
    row_.cfa_expression = {};
    return true;
  }

  bool set(uint64_t number, const RegisterRule& rule) {
    if (number < kRegisterCount) row_.registers[number] = rule;
    return true;
  }

  bool restore(uint64_t number) { return number >= kRegisterCount || set(number, initial_.registers[number]); }

  const FrameDescription& description_;
  uint64_t wanted_;
  uint64_t offset_ = 0;
  FrameRow row_;
  FrameRow initial_;
  std::array<FrameRow, 4> remembered_;  // Compilers nest one deep.
  size_t depth_ = 0;
};

}  // namespace

std::optional<FrameRow> row_at(const FrameDescription& description, FileAddress address) {
  return RowBuilder(description, address).build();
}

}  // namespace tarry::unwind
