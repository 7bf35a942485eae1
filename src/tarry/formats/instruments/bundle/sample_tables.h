#pragma once

#include <tarry/formats/instruments/bundle/run_context.h>

namespace tarry::instruments {

/// Whether the table is one of samples, and has any.
bool holds_samples(const Store& store);

/// Reads the samples of a run. Where a `*-profile` table exists, the raw table that it was made from is left out: it
/// has weights, Instruments' own counter deltas, and the callers of functions without a frame.
void read_sample_tables(RunContext& run, const std::vector<Store>& stores, SharedValues& values, SampleSink& sink);

}  // namespace tarry::instruments
