#pragma once

#include <span>

#include <tarry/base/error.h>
#include <tarry/formats/format.h>

namespace tarry {

std::span<const Format* const> all_formats();

/// Null if `input` is in no known format.
const Format* recognise(const Input& input);

/// Reads the file or folder at `path` into an empty `profile`, and its samples into `sink`.
Result<const Format*> read_profile(const std::string& path, const ReadOptions& options, Profile& profile,
                                   SampleSink& sink);

}  // namespace tarry
