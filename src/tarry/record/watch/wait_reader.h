#pragma once

#include <set>

#include <tarry/record/tasks/stack_capture.h>
#include <tarry/record/watch/wait_kind.h>

namespace tarry {

/// Reads the stack of a blocked thread as it lies, which the thread cannot notice.
class WaitReader {
 public:
  struct Sighting {
    enum State : uint8_t { Active, Blocked, Ended };

    State state = Active;
    /// It ends in a marker such as "[blocked: lock]".
    CapturedStack wait;
    /// A moment at which it was so.
    Nanoseconds time = 0;
  };

  WaitReader(Profile& profile, Tasks& tasks, StackCapture& stacks)
      : profile_(profile), tasks_(tasks), stacks_(stacks), kinds_(tasks.modules()) {}

  /// `times` have just been read. With `polls_code`, nothing else keeps the process's code up to date.
  Sighting read(const LiveThread& thread, const ThreadFiles& files, const ThreadTimes& times, bool polls_code);

 private:
  bool is_stopped(const LiveThread& thread, const ThreadFiles& files, bool is_outside_call);
  Sighting read_without_stack(const ThreadFiles& files);
  CapturedStack in_wait(CapturedStack stack, std::string_view kind);

  Profile& profile_;
  Tasks& tasks_;
  StackCapture& stacks_;
  WaitKinds kinds_;
  std::vector<uint8_t> buffer_;
  /// The process that was last seen not to be stopped, and when.
  std::pair<pid_t, Nanoseconds> unstopped_;
  /// Cut stacks that fresh mappings did not mend.
  std::set<StackId> beyond_repair_;
};

}  // namespace tarry
