#pragma once

#include <sys/types.h>

#include <set>
#include <vector>

#include <tarry/record/tasks/proc_files.h>

namespace tarry {

/// Finds the threads of a process and of its descendants, with no help from the kernel's notifications.
class Family {
 public:
  struct Member {
    pid_t pid = 0;
    pid_t tid = 0;
  };

  explicit Family(pid_t root) : processes_{root} {}

  /// Makes the next `look` give every member.
  void forget() { next_search_ = 0; }
  /// The members that may be new since the last call. Some are repeats.
  std::vector<Member> look(Nanoseconds now);

 private:
  std::vector<Member> search_everywhere();
  /// The process of `tid`, or 0 if that is not in the family.
  pid_t adopt(pid_t tid);

  std::set<pid_t> processes_;
  NewestId newest_id_;
  /// The newest id on the system, at the last look and the one before.
  pid_t newest_ = 0;
  pid_t settled_ = 0;
  Nanoseconds next_search_ = 0;
};

}  // namespace tarry
