#pragma once

#include <sys/types.h>

#include <span>
#include <unordered_map>

#include <tarry/model/profile.h>
#include <tarry/record/options.h>

namespace tarry {

/// The profile's row for each pid, with its parent and command. News of a process can come in any order.
class ProcessRows {
 public:
  /// `root` is the process that was launched or attached to.
  ProcessRows(Profile& profile, const RecordOptions& options, pid_t root)
      : profile_(profile), options_(options), root_(root) {}

  /// The process that has this id, or has only just ended. A parent of zero is unknown.
  ProcessId row_for(pid_t pid, pid_t parent = 0);
  /// The same, for one that is known to be alive.
  ProcessId row_for_living(pid_t pid, pid_t parent = 0);
  void ended(pid_t pid);

  /// It now runs a program of this name, and nothing more is known yet.
  void rename(ProcessId process, std::string_view name);
  /// `folder` is where the relative paths among `words` start.
  void set_command(ProcessId process, std::span<const std::string_view> words, const std::string& folder);
  /// From /proc. False if the program's arguments are not in place yet.
  bool read_command(ProcessId process);

 private:
  struct Entry {
    ProcessId row;
    Nanoseconds ended_at = 0;
  };

  /// Whether it runs the command that the user typed.
  bool is_typed(const Process& process) const;

  Profile& profile_;
  const RecordOptions& options_;
  pid_t root_;
  std::unordered_map<pid_t, Entry> entries_;
};

/// What the kernel calls a process that runs this file.
inline std::string_view process_name_for(std::string_view path) { return base_name(path).substr(0, 15); }

}  // namespace tarry
