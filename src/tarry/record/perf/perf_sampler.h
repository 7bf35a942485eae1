#pragma once

#include <sys/types.h>

#include <tarry/record/link/runtime_link.h>
#include <tarry/record/live_profile.h>
#include <tarry/record/options.h>
#include <tarry/record/sampler.h>

namespace tarry {

/// Samples process `pid` with perf events: at once if it is running, or else from its next exec on. Throws if the
/// kernel refuses. Where the kernel may not be sampled, the timer runtime behind `link` shows who enters it; that may
/// be null.
std::unique_ptr<Sampler> make_perf_sampler(pid_t pid, RuntimeLink* link, const RecordOptions& options,
                                           LiveProfile& live);

}  // namespace tarry
