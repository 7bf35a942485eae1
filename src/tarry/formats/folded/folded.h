#pragma once

#include <tarry/formats/format.h>

namespace tarry {

/// One line for each distinct stack: `root;...;leaf WEIGHT`.
extern const Format kFoldedFormat;

}  // namespace tarry
