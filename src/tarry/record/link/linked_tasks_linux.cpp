#include <wire/events.h>

#include <algorithm>
#include <bit>
#include <cstring>

#include <fmt/core.h>

#include <tarry/record/link/linked_tasks.h>
#include <tarry/record/tasks/proc_files.h>

namespace tarry {
namespace {

std::string_view text_in(const void* bytes, size_t size) {
  const auto* text = static_cast<const char*>(bytes);
  return {text, strnlen(text, size)};
}

StackQuality quality_of(wire::StackEnd end) {
  switch (end) {
    case wire::StackEnd::Root:
      return StackQuality::Whole;
    case wire::StackEnd::GuessedRoot:
      return StackQuality::InferredNoRules;
    case wire::StackEnd::TooDeep:
      return StackQuality::CutDeep;
    default:
      return StackQuality::CutNoRules;
  }
}

}  // namespace

LinkedThread LinkedTasks::add_thread(const wire::RingControl& ring) {
  LinkedImage& image = images_[ring.image];
  if (image.process.pid == 0) {
    image = {.number = ring.image, .process = {.pid = ring.pid}};
    if (rows_ != LinkedRows::None) {
      const bool is_new = ring.executed_by == 0 && makes_threads();
      image.process.id =
          is_new ? tasks_.rows().row_for_living(ring.pid, ring.parent) : tasks_.rows().row_for(ring.pid, ring.parent);
    }
  }
  ++image.threads;
  ++image.living_threads;
  return {&image, makes_threads() ? add_row(image.process, ring) : ThreadId(), ring.tid};
}

ThreadId LinkedTasks::add_row(const LiveProcess& process, const wire::RingControl& ring) {
  Profile& profile = live_.profile;
  const pid_t tid = ring.tid;
  const StringId name = profile.intern(text_in(ring.name.data(), ring.name.size()));
  if (!profile.processes[process.id].name) profile.processes[process.id].name = name;
  const Thread row{process.id, static_cast<uint64_t>(tid), name};
  if (tid != process.pid || rows_ == LinkedRows::ForEachProgram) return profile.threads.add(row);
  ThreadId& first = first_threads_[process.id];
  if (!first) first = profile.threads.add(row);
  profile.threads[first].name = name;
  return first;
}

void LinkedTasks::note_end(LinkedThread& thread) {
  thread.has_ended = true;
  --thread.image->living_threads;
  thread.image->has_lost_first_thread |= thread.tid == thread.image->process.pid;
}

void LinkedTasks::find_ended_images() {
  for (auto& [number, image] : images_) {
    if (image.living_threads == 0 && !image.end) image.end = end_of(image);
  }
}

std::optional<ImageEnd> LinkedTasks::end_of(const LinkedImage& image) const {
  const pid_t pid = image.process.pid;
  const auto has_same_pid = [&](const auto& later) { return later.second.process.pid == pid; };
  if (std::any_of(images_.upper_bound(image.number), images_.end(), has_same_pid)) return ImageEnd::Replaced;
  const std::optional<ThreadState> first = ThreadFiles(pid, pid).state();
  if (first && !first->is_exiting)
    return image.has_lost_first_thread ? std::optional(ImageEnd::Replaced) : std::nullopt;
  // Threads that have sent nothing yet can outlive the first.
  if (first && ids_in(fmt::format("/proc/{}/task", pid)).size() > 1) return std::nullopt;
  return ImageEnd::Stopped;
}

void LinkedTasks::retire_images(const std::function<void(const LinkedImage&)>& on_end) {
  for (auto each = images_.begin(); each != images_.end();) {
    LinkedImage& image = each->second;
    if (image.threads > 0 || !image.end) {
      ++each;
      continue;
    }
    if (image.end != ImageEnd::Replaced && makes_threads()) {
      tasks_.rows().ended(image.process.pid);
      first_threads_.erase(image.process.id);
    }
    if (image.has_exited) image.end = ImageEnd::Exited;
    on_end(image);
    each = images_.erase(each);
  }
}

void LinkedTasks::add_mapping(const LinkedThread& thread, std::span<const uint64_t> values) {
  LiveProcess& process = thread.image->process;
  const MappingEvent event = parse_mapping(text_in(values.data(), values.size_bytes()), thread.tid);
  process.code.map(tasks_.modules().region_for(event, process.id));
}

void LinkedTasks::add_stack(LinkedThread& thread, std::span<const uint64_t> values) {
  if (values.empty()) return;
  Profile& profile = live_.profile;
  const auto header = std::bit_cast<wire::StackHeader>(values.front());
  const StackQuality quality = quality_of(header.end);
  LiveProcess& process = thread.image->process;
  std::vector<StackId>& frames = thread.last_stack;
  frames.resize(std::min<size_t>(frames.size(), header.shared_frames));
  StackId stack = frames.empty() ? StackId() : frames.back();
  if (!stack && (quality == StackQuality::CutDeep || quality == StackQuality::CutNoRules)) {
    stack = profile.add_marker({}, marker::kTruncated);
  }
  for (const uint64_t value : values.subspan(1)) {
    const RuntimeAddress address{value & ~wire::kSignalFrameBit};
    // A sandbox can keep the runtime from reading the mappings, and it does not tell of generated code.
    if (process.code.find(address) == nullptr)
      process.mappings.add_missing(thread.tid, process.id, process.code, tasks_.modules());
    stack = add_frame(profile, stack, {address, process.code.find(address), 0, address.value != value});
    frames.push_back(stack);
  }
  thread.stacks[header.slot] = {{stack, quality}};
}

void LinkedTasks::refresh_name(const LinkedThread& thread) {
  const std::optional<ThreadState> state = ThreadFiles(thread.image->process.pid, thread.tid).state();
  if (state && state->image != 0) live_.profile.threads[thread.id].name = live_.profile.intern(state->name);
}

}  // namespace tarry
