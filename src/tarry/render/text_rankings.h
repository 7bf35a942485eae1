#pragma once

#include <tarry/analysis/callgraph.h>
#include <tarry/analysis/hotspots.h>
#include <tarry/render/terminal.h>

namespace tarry {

std::string render_hotspots(const Hotspots& hotspots, const CallTree& tree, const Terminal& terminal);
std::string render_callgraph(const Callgraph& graph, const CallTree& tree, const Terminal& terminal);

/// A row's name, and what else there is to say of it.
std::string label_of(const Row& row);

/// Two lines: a function, and where it is defined.
std::string render_function_title(const Row& function, const Terminal& terminal);

}  // namespace tarry
