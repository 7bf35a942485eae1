#pragma once

#include <memory>

#include <tarry/base/output_file.h>

namespace tarry {

/// Creates the file for a profile or report. With `force` it may replace one, but never a file of another kind.
std::unique_ptr<OutputFile> create_output(const std::string& path, bool force);

/// `path`, or with a number before its extension if that is taken.
std::string unused_path(const std::string& path);
/// Creates the file at `unused_path`, however many others try the same.
std::unique_ptr<OutputFile> create_at_unused_path(const std::string& path);
/// Saves a deleted file again: as near to `place`, its absolute path, as can be. Returns where.
std::string rescue(const OutputFile& file, const std::string& place);

bool is_same_file(const std::string& first, const std::string& second);
/// Throws a usage error if writing `output` would replace `input`.
void expect_other_file(const std::string& input, const std::string& output);

}  // namespace tarry
