#pragma once

// The processes and threads that have linked up with the recorder, and what they have sent about their code and stacks.

#include <wire/link.h>

#include <functional>
#include <span>

#include <tarry/base/integer_map.h>
#include <tarry/record/tasks/stack_capture.h>

namespace tarry {

enum class ImageEnd : uint8_t {
  Exited,    ///< Through exit, which runs destructors.
  Stopped,   ///< By a signal or `_exit`.
  Replaced,  ///< By exec.
};

/// A process from its fork or exec to its end or next exec.
struct LinkedImage {
  uint32_t number = 0;
  LiveProcess process;
  size_t threads = 0;
  size_t living_threads = 0;
  bool has_exited = false;
  bool has_lost_first_thread = false;
  /// Once no more threads can come.
  std::optional<ImageEnd> end;
};

struct SentStack {
  CapturedStack stack;
  /// For the use of the template. It starts as zero.
  uint32_t tag = 0;
};

/// An amount of memory, and the tag of the stack that took it. A tag of zero means none.
struct TaggedSize {
  uint64_t size = 0;
  uint32_t tag = 0;
};

struct LinkedThread {
  LinkedImage* image = nullptr;
  ThreadId id;
  pid_t tid = 0;
  bool has_ended = false;
  /// Each frame of the last stack that it sent, outermost first.
  std::vector<StackId> last_stack;
  IntegerMap<SentStack> stacks;
  /// The memory that it gave up last, in case that call fails.
  TaggedSize last_released;
};

/// Which rows of the profile linked threads get.
enum class LinkedRows : uint8_t {
  None,  ///< The sampler knows of the threads in other ways too, and makes their rows.
  OnlyProcesses,
  ForEachThread,   ///< One that calls exec keeps its row.
  ForEachProgram,  ///< For a trace, whose calls end with their program.
};

class LinkedTasks {
 public:
  LinkedTasks(LiveProfile& live, Tasks& tasks, LinkedRows rows) : live_(live), tasks_(tasks), rows_(rows) {}

  LinkedThread add_thread(const wire::RingControl& ring);
  /// Its events may still be unread.
  static void note_end(LinkedThread& thread);
  /// Sets the `end` of the images that have one by now.
  void find_ended_images();
  /// Calls `on_end` for each ended image that has no thread left, and forgets it.
  void retire_images(const std::function<void(const LinkedImage&)>& on_end);

  void add_mapping(const LinkedThread& thread, std::span<const uint64_t> values);
  void add_stack(LinkedThread& thread, std::span<const uint64_t> values);
  void refresh_name(const LinkedThread& thread);
  const MappedModules& modules() const { return tasks_.modules(); }

 private:
  bool makes_threads() const { return rows_ >= LinkedRows::ForEachThread; }
  ThreadId add_row(const LiveProcess& process, const wire::RingControl& ring);
  std::optional<ImageEnd> end_of(const LinkedImage& image) const;

  LiveProfile& live_;
  Tasks& tasks_;
  LinkedRows rows_;
  std::map<ProcessId, ThreadId> first_threads_;
  std::map<uint32_t, LinkedImage> images_;
};

}  // namespace tarry
