#pragma once

#include <sys/types.h>

#include <tarry/record/link/runtime_link.h>
#include <tarry/record/live_profile.h>
#include <tarry/record/options.h>
#include <tarry/record/sampler.h>

namespace tarry {

/// How a program will be recorded. It is settled before the program is touched.
struct SamplerPlan {
  /// `Auto` for a template that has its own runtime.
  SamplerKind kind = SamplerKind::Auto;
  /// Null if nothing is preloaded.
  std::unique_ptr<RuntimeLink> link;
};

/// Throws with the cause and the ways forward if the program cannot be recorded as asked.
SamplerPlan plan_sampler(const RecordOptions& options);

std::unique_ptr<Sampler> make_sampler(const SamplerPlan& plan, pid_t pid, const RecordOptions& options,
                                      LiveProfile& live);

/// Why this machine has no timer sampler; empty if it has.
std::string obstacle_to_timer_sampler();

}  // namespace tarry
