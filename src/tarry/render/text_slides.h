#pragma once

#include <tarry/analysis/slides.h>
#include <tarry/render/terminal.h>

namespace tarry {

std::string render_slides(const Profile& profile, const Slides& slides, size_t top, const Terminal& terminal);

}  // namespace tarry
