#pragma once

#include <map>
#include <vector>

#include <tarry/base/instruction.h>

namespace tarry {

/// Instructions, by the index of their block in `Profile::code`.
using DecodedBlocks = std::map<size_t, std::vector<Instruction>>;

}  // namespace tarry
