#pragma once

#include <array>

#include <tarry/analysis/annotate.h>
#include <tarry/render/terminal.h>

namespace tarry {

enum class AnnotateMode : uint8_t { Instructions, Source, Interleaved };

/// In the order of `AnnotateMode`.
constexpr std::array<std::string_view, 3> kAnnotateModeNames{"instructions", "source", "interleaved"};

struct AnnotationLayout {
  AnnotateMode mode = AnnotateMode::Instructions;
  /// How many of the heaviest instructions or lines to show, and how many others before and after each.
  size_t top = 25;
  size_t context = 4;
  /// Shows everything, sampled or not.
  bool show_zero = false;
};

/// If the annotation lacks what the mode needs, this shows what it has.
std::string render_annotation(const Profile& profile, const Annotation& annotation, const CallTree& tree,
                              const AnnotationLayout& layout, const Terminal& terminal);

}  // namespace tarry
