#pragma once

#include <tarry/record/options.h>

namespace tarry {

/// One of tarry's names, or one of Instruments' that means the same. Throws a usage error for any other.
Template template_named(const std::string& name);

/// Throws a usage error unless it is one of `kSamplerNames`.
SamplerKind sampler_named(const std::string& name);

/// Instruments' name for one of tarry's or for an abbreviation. Any other stays as it is.
std::string instruments_template(const std::string& name);

/// A line for each template, with its other names.
std::string describe_templates();

}  // namespace tarry
