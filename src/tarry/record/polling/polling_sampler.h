#pragma once

#include <sys/types.h>

#include <tarry/record/live_profile.h>
#include <tarry/record/options.h>
#include <tarry/record/sampler.h>

namespace tarry {

/// Samples process `pid` and its descendants through /proc and ptrace, which needs no perf events and also sees the
/// threads that wait.
std::unique_ptr<Sampler> make_polling_sampler(pid_t pid, const RecordOptions& options, LiveProfile& live);

}  // namespace tarry
