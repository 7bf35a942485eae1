#pragma once

#include <tarry/base/error.h>
#include <tarry/record/abilities.h>

namespace tarry {

/// What a program's build has and lacks for profiling. A bare name is looked up on PATH.
Result<std::vector<Checkup>> check_program(const std::string& name);

}  // namespace tarry
