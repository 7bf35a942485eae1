#pragma once

#include <tarry/analysis/annotate.h>
#include <tarry/analysis/selection.h>

namespace tarry {

/// Adds what limits the trust in `selection`, each with its cause and fix.
void check_health(const Profile& profile, const Selection& selection, Diagnostics& diagnostics);

/// Adds what `annotation` lacks; an error if that is everything.
void check_annotation(const Annotation& annotation, bool wants_code, Diagnostics& diagnostics);

}  // namespace tarry
