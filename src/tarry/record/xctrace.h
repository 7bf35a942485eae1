#pragma once

#include <tarry/record/options.h>

namespace tarry {

/// Records into the bundle `path` with Xcode's xctrace, or the program that XCTRACE_BIN names. Its status is no guide
/// to success, so this throws only if it leaves no bundle.
void record_with_xctrace(const RecordOptions& options, const std::string& template_name, const std::string& path,
                         bool force);

/// Has xctrace print its templates, and returns its status.
int list_xctrace_templates();

/// Signs a program so that Instruments may attach to it.
void sign_for_profiling(const std::string& program);

}  // namespace tarry
