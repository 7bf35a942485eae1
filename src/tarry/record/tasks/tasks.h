#pragma once

#include <sys/types.h>

#include <memory>
#include <unordered_map>

#include <tarry/binary/address_space.h>
#include <tarry/record/tasks/mapped_modules.h>
#include <tarry/record/tasks/outer_stack.h>
#include <tarry/record/tasks/polled_mappings.h>
#include <tarry/record/tasks/process_rows.h>

namespace tarry {

struct LiveProcess {
  ProcessId id;
  pid_t pid = 0;
  AddressSpace code;
  /// Where nothing tells of changes to `code`.
  PolledMappings mappings;
};

struct LiveThread {
  ThreadId id;
  pid_t tid = 0;
  std::shared_ptr<LiveProcess> process;
  OuterStack outer_stack;
};

/// The living processes and threads of a recording, and their binaries. Each gets a row in the profile, which it keeps
/// through an exec. A reused id gets a new one.
class Tasks {
 public:
  Tasks(LiveProfile& live, const RecordOptions& options, pid_t root)
      : profile_(live.profile), rows_(live.profile, options, root), modules_(live) {}

  ProcessRows& rows() { return rows_; }
  MappedModules& modules() { return modules_; }

  /// Adds the thread if its start was missed. The reference holds until it ends. A `parent` of zero is unknown.
  LiveThread& thread(pid_t pid, pid_t tid, pid_t parent = 0);
  /// Null if it has ended.
  LiveThread* find(pid_t tid);
  bool has_process(pid_t pid) const { return processes_.contains(pid); }
  /// Null unless the process has exactly one.
  LiveThread* only_thread_of(pid_t pid);

  /// A new thread, or with a new `pid` a new process.
  LiveThread& forked(pid_t parent_pid, pid_t parent_tid, pid_t pid, pid_t tid);
  /// A thread that calls exec gets the id of its process's first thread, which has ended.
  void become_first(pid_t tid);
  /// The process's row is renamed apart from this, as news of it may have come by another way.
  void executed(LiveThread& thread, std::string_view name);
  void renamed(const LiveThread& thread, std::string_view name);
  void ended(pid_t tid);

  /// Brings the code of its process up to date from /proc. See `PolledMappings::refresh`.
  void poll_code(const LiveThread& thread, bool is_urgent);

 private:
  Profile& profile_;
  ProcessRows rows_;
  MappedModules modules_;
  /// A process lives as long as any of its threads.
  std::unordered_map<pid_t, std::weak_ptr<LiveProcess>> processes_;
  std::unordered_map<pid_t, LiveThread> threads_;
};

}  // namespace tarry
