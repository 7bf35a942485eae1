#pragma once

#include <wire/events.h>

#include <tarry/record/link/linked_tasks.h>
#include <tarry/record/link/runtime_link.h>

namespace tarry {

struct RuntimeEvent {
  wire::EventKind kind;
  Nanoseconds time = 0;  ///< On the monotonic clock.
  /// Those that it lacks are meaningless.
  std::array<uint64_t, 4> values{};
};

class ImageHandler {
 public:
  virtual ~ImageHandler() = default;
  virtual void on_image_end(const LinkedImage& image) = 0;
};

class RingHandler;

class EventHandler : public ImageHandler {
 public:
  /// For all but mappings and stacks.
  virtual void on_event(LinkedThread& thread, const RuntimeEvent& event) = 0;
};

/// Merges the rings of all threads in the order of time, in which no event comes before its cause.
class EventReader {
 public:
  EventReader(RuntimeLink& link, LiveProfile& live, Tasks& tasks, LinkedRows rows)
      : memory_(link.memory()), ring_count_(link.ring_count()), live_(live), tasks_(live, tasks, rows) {}

  struct Ring {
    wire::RingControl* control = nullptr;
    const wire::RingWords* words = nullptr;
    LinkedThread thread;
    uint64_t position = 0;
    uint64_t end = 0;

    uint64_t word(uint64_t offset) const { return (*words)[(position + offset) % wire::kRingWords]; }
  };

  /// Hands over what has happened up to now.
  void read(EventHandler& handler);
  /// The same, ring by ring, for events that need no order between threads.
  void read_each_ring(RingHandler& handler);
  /// Moves past an event, and takes it in if it is a mapping or a stack. Gives the values of a long one.
  std::span<const uint64_t> take_values(Ring& ring);
  const MappedModules& modules() const { return tasks_.modules(); }
  /// Threads often get their name after their first event.
  void refresh_names();

 private:
  void survey_rings();
  void merge_rings(uint64_t until, EventHandler& handler);
  void take_event(Ring& ring, uint64_t stamp, EventHandler& handler);
  void give_back(Ring& ring, ImageHandler& handler);
  void end_reading(ImageHandler& handler);

  wire::LinkMemory& memory_;
  size_t ring_count_;
  LiveProfile& live_;
  LinkedTasks tasks_;
  /// By number. Those without `control` are free.
  std::vector<Ring> rings_;
  std::vector<uint64_t> long_values_;
};

class RingHandler : public ImageHandler {
 public:
  /// Moves its position on. What it leaves comes again.
  virtual void on_ring(EventReader::Ring& ring) = 0;
};

}  // namespace tarry
