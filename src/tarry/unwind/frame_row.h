#pragma once

#include <tarry/unwind/cpu.h>
#include <tarry/unwind/frame_table.h>

namespace tarry::unwind {

/// Where the caller's value of a register is. The CFA is the caller's stack pointer.
struct RegisterRule {
  enum class Kind : uint8_t {
    Unchanged,
    Undefined,
    AtOffset,      ///< In memory at CFA + `operand`.
    IsOffset,      ///< Equals CFA + `operand`.
    InRegister,    ///< In register `operand`.
    AtExpression,  ///< In memory at the expression's result.
    IsExpression,
  };

  Kind kind = Kind::Unchanged;
  int64_t operand = 0;
  Bytes expression;
};

/// The full DWARF rules for one address.
struct FrameRow {
  uint64_t cfa_register = 0;
  int64_t cfa_offset = 0;
  Bytes cfa_expression;  ///< If not empty, it gives the CFA.
  std::array<RegisterRule, kRegisterCount> registers;
};

/// Runs the call frame instructions up to `address`. Nothing if they are damaged.
std::optional<FrameRow> row_at(const FrameDescription& description, FileAddress address);

}  // namespace tarry::unwind
