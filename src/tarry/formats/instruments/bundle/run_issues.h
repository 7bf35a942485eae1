#pragma once

#include <tarry/formats/instruments/bundle/files.h>

namespace tarry::instruments {

/// The errors that the recorder stored with a run.
std::vector<std::string> read_recorder_errors(BundleFiles& files, uint64_t run);

}  // namespace tarry::instruments
