#pragma once

#include <vector>

#include <tarry/base/architecture.h>
#include <tarry/base/bytes.h>
#include <tarry/base/instruction.h>

namespace tarry {

/// The instructions of `code`, which is at `start`. Bytes that are no instruction appear as data. Empty for
/// `Architecture::Other`.
std::vector<Instruction> disassemble(Architecture architecture, FileAddress start, Bytes code);

}  // namespace tarry
