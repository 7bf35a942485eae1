#include <algorithm>
#include <bit>
#include <queue>

#include <fmt/core.h>

#include <tarry/base/text.h>
#include <tarry/record/link/event_reader.h>

namespace tarry {

void EventReader::read(EventHandler& handler) {
  // An event that is stamped before this moment has all its causes in the rings when they are surveyed.
  const uint64_t until = monotonic_now() - memory_.control.epoch;
  survey_rings();
  tasks_.find_ended_images();
  merge_rings(until, handler);
  end_reading(handler);
}

void EventReader::read_each_ring(RingHandler& handler) {
  survey_rings();
  tasks_.find_ended_images();
  for (Ring& ring : rings_) {
    if (ring.control == nullptr) continue;
    handler.on_ring(ring);
    give_back(ring, handler);
  }
  end_reading(handler);
}

void EventReader::end_reading(ImageHandler& handler) {
  tasks_.retire_images([&](const LinkedImage& image) { handler.on_image_end(image); });
  if (memory_.control.was_hindered) {
    live_.profile.report(
        {"sandboxed", Severity::Warning,
         "The program has forbidden itself system calls that tarry's runtime needs, so what it did from "
         "then on may be missing, or lack its callers. Turn its seccomp filter off while recording."});
  } else if (memory_.control.lost_threads > 0) {
    live_.profile.report(
        {"lost-threads", Severity::Warning,
         fmt::format("Some threads were not recorded: more than {} were alive at once, or ulimit -v left no "
                     "room for them. Use fewer threads, or raise the limit.",
                     format_count(wire::kRingCount))});
  }
}

void EventReader::survey_rings() {
  rings_.resize(std::clamp<size_t>(memory_.control.ring_limit, rings_.size(), ring_count_));
  // A fork comes before its exec, whichever has the lower ring.
  std::vector<std::pair<uint32_t, size_t>> opened;
  for (size_t number = 0; number < rings_.size(); ++number) {
    const wire::RingControl& control = memory_.control.rings[number];
    if (rings_[number].control == nullptr && control.state == wire::RingState::Open)
      opened.emplace_back(control.image, number);
  }
  std::ranges::sort(opened);
  for (const auto& [image, number] : opened) {
    wire::RingControl& control = memory_.control.rings[number];
    rings_[number] = {&control, &memory_.words[number], tasks_.add_thread(control), control.taken};
  }
  for (Ring& ring : rings_) {
    if (ring.control == nullptr) continue;
    wire::RingControl& control = *ring.control;
    if (!ring.thread.has_ended && !wire::is_held(control.held_by_thread)) LinkedTasks::note_end(ring.thread);
    ring.end = std::clamp(control.written.load(), ring.position, ring.position + wire::kRingWords);
  }
}

void EventReader::merge_rings(uint64_t until, EventHandler& handler) {
  // A program can have a clock of its own, and its events must not wait for a time that never comes.
  const uint64_t impossible = monotonic_now() - memory_.control.epoch + 1;
  const auto next_stamp = [&](const Ring& ring) -> uint64_t {
    if (ring.position >= ring.end) return UINT64_MAX;
    const uint64_t stamp = std::bit_cast<wire::EventHeader>(ring.word(0)).stamp;
    return stamp < impossible ? stamp : until;
  };
  // Within one tick of the coarse clock, an older process goes first.
  using Turn = std::tuple<uint64_t, uint32_t, Ring*>;
  std::priority_queue<Turn, std::vector<Turn>, std::greater<>> turns;
  const auto queue = [&](Ring& ring, uint64_t stamp) {
    stamp <= until ? turns.emplace(stamp, ring.thread.image->number, &ring) : give_back(ring, handler);
  };
  for (Ring& ring : rings_) {
    if (ring.control != nullptr) queue(ring, next_stamp(ring));
  }
  while (!turns.empty()) {
    uint64_t stamp = std::get<uint64_t>(turns.top());
    Ring* ring = std::get<Ring*>(turns.top());
    turns.pop();
    const uint64_t rival = turns.empty() ? until : std::get<uint64_t>(turns.top());
    for (; stamp <= rival; stamp = next_stamp(*ring)) take_event(*ring, stamp, handler);
    queue(*ring, stamp);
  }
}

void EventReader::take_event(Ring& ring, uint64_t stamp, EventHandler& handler) {
  const auto header = std::bit_cast<wire::EventHeader>(ring.word(0));
  const auto kind = static_cast<wire::EventKind>(header.kind);
  if (header.values == wire::EventHeader::kLong) {
    take_values(ring);
    return;
  }
  const RuntimeEvent event{
      kind, memory_.control.epoch + stamp, {ring.word(1), ring.word(2), ring.word(3), ring.word(4)}};
  ring.position += 1 + header.values;
  if (kind == wire::EventKind::Exited) ring.thread.image->has_exited = true;
  handler.on_event(ring.thread, event);
}

std::span<const uint64_t> EventReader::take_values(Ring& ring) {
  const auto header = std::bit_cast<wire::EventHeader>(ring.word(0));
  const auto kind = static_cast<wire::EventKind>(header.kind);
  if (header.values != wire::EventHeader::kLong) {
    ring.position += 1 + header.values;
    return {};
  }
  long_values_.resize(std::min(ring.word(1), wire::kRingWords));
  ring.position += 2;
  for (size_t index = 0; index < long_values_.size(); ++index) long_values_[index] = ring.word(index);
  ring.position += long_values_.size();
  if (kind == wire::EventKind::Mapping) tasks_.add_mapping(ring.thread, long_values_);
  if (kind == wire::EventKind::Stack) tasks_.add_stack(ring.thread, long_values_);
  return long_values_;
}

void EventReader::give_back(Ring& ring, ImageHandler& handler) {
  wire::RingControl& control = *ring.control;
  if (control.taken.load(std::memory_order_relaxed) != ring.position) control.taken = ring.position;
  if (control.is_waiting != 0) wake_writer(control);
  if (!ring.thread.has_ended || ring.position < ring.end) return;
  const bool was_last = --ring.thread.image->threads == 0;
  ring = {};
  control.state = wire::RingState::Free;
  if (was_last) tasks_.retire_images([&](const LinkedImage& image) { handler.on_image_end(image); });
}

void EventReader::refresh_names() {
  for (const Ring& ring : rings_) {
    if (ring.control != nullptr && wire::is_held(ring.control->held_by_thread)) tasks_.refresh_name(ring.thread);
  }
}

}  // namespace tarry
