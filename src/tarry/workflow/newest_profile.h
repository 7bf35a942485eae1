#pragma once

#include <tarry/base/error.h>

namespace tarry {

/// The path of the profile in `folder` that was changed last.
Result<std::string> newest_profile(const std::string& folder);

}  // namespace tarry
