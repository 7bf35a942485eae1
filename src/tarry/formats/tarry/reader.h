#pragma once

#include <tarry/formats/format.h>

namespace tarry {

/// tarry's own files.
extern const Format kTarryFormat;

}  // namespace tarry
