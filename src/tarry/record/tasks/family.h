#pragma once

#include <sys/types.h>

#include <functional>
#include <set>
#include <vector>

#include <tarry/record/tasks/proc_files.h>

namespace tarry {

/// Finds the threads of some processes and of their descendants, with no help from the kernel's notifications.
class Family {
 public:
  struct Member {
    pid_t pid = 0;
    pid_t tid = 0;
    /// Zero if it was not read.
    pid_t parent = 0;
  };
  using IsKnown = std::function<bool(pid_t tid)>;

  Family() = default;
  /// The orphans of a launched program pass to the recorder, and stay in this family.
  explicit Family(pid_t root) : processes_{root}, has_orphans_(true) {}

  void add(pid_t pid) { processes_.insert(pid); }
  void remove(pid_t pid) { processes_.erase(pid); }
  /// The members that may be new since the last call. Some are repeats, but for those that `is_known`.
  std::vector<Member> look(Nanoseconds now, const IsKnown& is_known = [](pid_t /*tid*/) { return false; });

 private:
  std::vector<Member> search_everywhere(const IsKnown& is_known);
  /// Nothing if it is not in the family.
  std::optional<Member> adopt(pid_t tid);

  std::set<pid_t> processes_;
  bool has_orphans_ = false;
  NewestId newest_id_;
  /// The newest id on the system, at the last look and the one before.
  pid_t newest_ = 0;
  pid_t settled_ = 0;
  Nanoseconds next_search_ = 0;
};

}  // namespace tarry
