#pragma once

#include <tarry/base/error.h>
#include <tarry/record/options.h>

namespace tarry {

/// What a recording does if its file's name is in use.
enum class IfTaken : uint8_t { Refuse, Replace, AddNumber };

/// Records a program into a `.tarry` file. The file is created before the program starts, and removed if it cannot.
Result<RecordOutcome> record_to_file(const RecordOptions& options, const std::string& path, IfTaken if_taken,
                                     RecordObserver& observer);

/// "PROGRAM_TEMPLATE_2026-01-31_142500" and `extension`. `folder` is created
/// unless it is empty, which means the working folder.
std::string default_profile_path(const std::string& folder, std::string_view program, std::string_view template_name,
                                 std::string_view extension);

}  // namespace tarry
