#pragma once

#include <map>

#include <tarry/model/profile.h>

namespace tarry::instruments {

/// A trace's processes and threads. One gets a row when it is first used, as a trace may name every thread of the
/// machine.
class TraceTasks {
 public:
  explicit TraceTasks(Profile& profile) : profile_(profile) {}

  /// A later name replaces an earlier one, unless it is empty.
  void name_process(uint64_t pid, std::string_view name);
  void name_thread(uint64_t tid, std::string_view name);

  std::string_view process_name(uint64_t pid) { return process_names_[pid]; }

  ProcessId process(uint64_t pid);
  ThreadId thread(uint64_t pid, uint64_t tid);
  uint64_t pid_of(ThreadId thread) const { return profile_.processes[profile_.threads[thread].process].pid; }

  /// Gives the rows their names.
  void finish();

 private:
  Profile& profile_;
  std::map<uint64_t, ProcessId> processes_;
  std::map<std::pair<uint64_t, uint64_t>, ThreadId> threads_;
  std::map<uint64_t, std::string> process_names_;
  std::map<uint64_t, std::string> thread_names_;
};

}  // namespace tarry::instruments
