#pragma once

#include <csignal>

#include <tarry/record/process/channel.h>
#include <tarry/record/record.h>

namespace tarry {

/// The half of a recording that runs in the forked process. Its last message to `caller` is Finished or Failed.
/// The program starts with `program_mask` as its blocked signals.
void run_recorder_process(const RecordOptions& options, const StoreFactory& make_store, const Channel& caller,
                          const sigset_t& program_mask);

}  // namespace tarry
