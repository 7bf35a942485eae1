#pragma once

#include <sys/types.h>

#include <tarry/record/live_profile.h>
#include <tarry/record/options.h>
#include <tarry/record/sampler.h>

namespace tarry {

/// Samples process `pid` and its descendants by stopping their threads with ptrace. That needs neither perf events nor
/// the runtime, but a stop can cut a system call short.
std::unique_ptr<Sampler> make_stop_sampler(pid_t pid, const RecordOptions& options, LiveProfile& live);

}  // namespace tarry
