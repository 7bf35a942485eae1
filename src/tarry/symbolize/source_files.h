#pragma once

#include <functional>
#include <string>
#include <vector>

#include <tarry/model/profile.h>

namespace tarry {

/// The lines of the source file that `profile` calls `path`, or none, and then the reason is reported to `profile`.
///
/// A profile may come from a stranger, so its paths are not trusted. A file is read only if it lies beneath the working
/// folder or one of `roots`, outside their hidden folders, or if `binary_confirms` that the path is the binary's own.
std::vector<std::string> read_source(Profile& profile, const std::string& path, const std::vector<std::string>& roots,
                                     const std::function<bool()>& binary_confirms);

}  // namespace tarry
