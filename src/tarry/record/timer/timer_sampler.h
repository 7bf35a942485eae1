#pragma once

#include <tarry/record/link/runtime_link.h>
#include <tarry/record/live_profile.h>
#include <tarry/record/options.h>
#include <tarry/record/sampler.h>

namespace tarry {

/// Samples process `pid` and its descendants with the CPU timers of the preloaded runtime, which needs no permission.
std::unique_ptr<Sampler> make_timer_sampler(pid_t pid, RuntimeLink& link, const RecordOptions& options,
                                            LiveProfile& live);

}  // namespace tarry
