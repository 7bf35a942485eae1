#pragma once

#include <functional>

#include <tarry/record/live_profile.h>
#include <tarry/record/options.h>

namespace tarry {

/// Called before the program starts. It throws if the profile cannot be saved.
using StoreFactory = std::function<std::unique_ptr<LiveStore>(LiveProfile&)>;

/// Runs a program, or attaches to one, and records it until it ends, the time limit passes, or this process gets
/// SIGINT, SIGTERM, SIGHUP or SIGQUIT. SIGUSR1 pauses and resumes. The work happens in a forked process, where
/// `make_store` is called too.
Result<RecordOutcome> record(const RecordOptions& options, const StoreFactory& make_store, RecordObserver& observer);

}  // namespace tarry
