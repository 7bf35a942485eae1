#pragma once

#include <tarry/formats/instruments/bundle/run_context.h>

namespace tarry::instruments {

/// The files of a run's allocation events, one for each process.
std::vector<std::string> allocation_files(const BundleFiles& files, uint64_t run);

void read_allocations(RunContext& run, SampleSink& sink);

}  // namespace tarry::instruments
