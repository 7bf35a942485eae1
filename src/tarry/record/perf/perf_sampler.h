#pragma once

#include <sys/types.h>

#include <tarry/record/live_profile.h>
#include <tarry/record/sampler.h>

namespace tarry {

/// Samples the CPU time of process `pid` from its next exec on, with perf events. Throws if the kernel refuses.
std::unique_ptr<Sampler> make_perf_sampler(pid_t pid, uint32_t rate, LiveProfile& live);

}  // namespace tarry
