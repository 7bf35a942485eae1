#include <runtime/stacks/quick_rules.h>
#include <runtime/stacks/stack_tracker.h>

#include <algorithm>

namespace tarry::runtime {
namespace {

constinit QuickRules quick_rules{};

uint64_t word_at(uint64_t address) { return *to_pointer<uint64_t>(address); }

}  // namespace

void StackTracker::reset() {
  pages_.forget();
  code_.emplace(pages_);
  seed_ = mix(seed_ + 1);
  depth_ = unchanged_ = 0;
}

void StackTracker::walk(uint64_t address, uint64_t stack_pointer, uint64_t frame_pointer,
                        const unwind::Registers* all) {
  using Kind = unwind::FrameRule::Kind;
  if (const uint32_t generation = code_generation.load(std::memory_order_acquire); generation != generation_) {
    generation_ = generation;
    reset();
  }
  // The known frames that this walk may yet reach.
  uint32_t known = can_join_ ? depth_ : 0;
  WalkStart now{address, stack_pointer, frame_pointer};
  uint64_t frame_pointer_slot = 0;
  for (uint32_t count = 0; count < wire::kMostFrames; ++count) {
    while (known > 0 && frames_[known - 1].registers.stack_pointer < now.stack_pointer) --known;
    if (known > 0 && frames_[known - 1].registers.stack_pointer == now.stack_pointer &&
        frames_[known - 1].registers.address == now.address) {
      const uint32_t intact = check_outer_frames(known, now);
      if (intact == known) return adopt(known, count);
      known = intact;
    }

    const QuickRule rule = quick_rules.at(now.address, generation_, *code_, spare_);
    TrackedFrame& frame = fresh_[count];
    frame = {.registers = now,
             .frame_pointer_slot = frame_pointer_slot,
             .needs_frame_pointer = rule.kind == Kind::FromFramePointer};
    const uint64_t cfa = (frame.needs_frame_pointer ? now.frame_pointer : now.stack_pointer) + rule.cfa_offset;
    const uint64_t return_slot = cfa + rule.return_address_words * sizeof(uint64_t);
    const uint64_t saved_slot = cfa + rule.frame_pointer_offset;
    const bool is_saved = saved_slot != cfa && saved_slot >= now.stack_pointer;
    const bool is_plain = (frame.needs_frame_pointer || rule.kind == Kind::FromStackPointer) &&
                          cfa > now.stack_pointer && pages_.has_word(return_slot) &&
                          (!is_saved || pages_.has_word(saved_slot)) && word_at(return_slot) != 0;
    if (!is_plain) {
      end_ = wire::StackEnd::Root;
      can_join_ = rule.kind == Kind::Root;
      uint32_t depth = count + 1;
      if (!can_join_) spare_.run([&depth, all, this] { depth = finish_slowly(depth - 1, all); });
      return adopt(0, depth);
    }
    frame.return_slot = return_slot;
    frame.return_address = word_at(return_slot);
    if (is_saved) frame_pointer_slot = saved_slot;
    now = {call_site({frame.return_address & kCpu.address_mask}).value, cfa,
           is_saved ? word_at(saved_slot) : now.frame_pointer};
  }
  end_ = wire::StackEnd::TooDeep;
  can_join_ = false;
  adopt(0, wire::kMostFrames);
}

uint32_t StackTracker::check_outer_frames(uint32_t count, const WalkStart& now) const {
  for (uint32_t index = count - 1; index > 0; --index) {
    const TrackedFrame& frame = frames_[index];
    if (frame.needs_frame_pointer) {
      const uint64_t slot = frame.frame_pointer_slot;
      if ((slot >= now.stack_pointer ? word_at(slot) : now.frame_pointer) != frame.registers.frame_pointer)
        return index;
    }
    if (word_at(frame.return_slot) != frame.return_address) return index;
  }
  return count;
}

unwind::WalkEnd StackTracker::walk_on(unwind::StackWalk& walk, unwind::WalkEnd end) {
  for (size_t reached = 0; end == unwind::WalkEnd::OutsideWindow && reached < walk.frames().size();) {
    reached = walk.frames().size();
    end = walk.resume(window_around(walk.missing_address()));
  }
  return end;
}

uint32_t StackTracker::finish_slowly(uint32_t count, const unwind::Registers* all) {
  using unwind::WalkEnd;
  const WalkStart start = fresh_[count].registers;
  unwind::Registers registers;
  registers.pc = {start.address};
  registers.set(kCpu.stack_pointer, start.stack_pointer);
  registers.set(kCpu.frame_pointer, start.frame_pointer);
  code_->refresh();
  unwind::StackWalk rest(kCpu, *code_, slow_rules_, std::span(slow_frames_).subspan(count));
  unwind::StackWalk whole(kCpu, *code_, slow_rules_, slow_frames_);
  WalkEnd end = walk_on(rest, rest.start(registers, window_around(start.stack_pointer)));
  const bool starts_again = end == WalkEnd::NeedsRegister && all != nullptr;
  if (starts_again) {
    end = walk_on(whole, whole.start_with_all_registers(*all, window_around((*all)[kCpu.stack_pointer])));
    count = 0;
  }
  const unwind::StackWalk& walk = starts_again ? whole : rest;

  for (const unwind::WalkedFrame& frame : walk.frames()) {
    fresh_[count++].registers.address = frame.address.value | (frame.is_signal_frame ? wire::kSignalFrameBit : 0);
  }
  if (end == WalkEnd::Root) {
    end_ = walk.guessed() ? wire::StackEnd::GuessedRoot : wire::StackEnd::Root;
  } else {
    end_ = end == WalkEnd::TooManyFrames ? wire::StackEnd::TooDeep : wire::StackEnd::NoRules;
  }
  return count;
}

unwind::StackWindow StackTracker::window_around(uint64_t address) {
  constexpr uint64_t kPage = ReadablePages::kPageSize;
  if (!pages_.has(address)) return {};
  const uint64_t page = address - address % kPage;
  const uint64_t start = pages_.has(page - kPage) ? page - kPage : page;
  const uint64_t end = pages_.has(page + kPage) ? page + 2 * kPage : page + kPage;
  return {start, {to_pointer<uint8_t>(start), end - start}};
}

void StackTracker::adopt(uint32_t kept, uint32_t fresh) {
  if (kept + fresh > wire::kMostFrames) {  // Only the inner frames fit.
    for (; fresh < wire::kMostFrames; ++fresh) fresh_[fresh] = frames_[--kept];
    kept = 0;
    end_ = wire::StackEnd::TooDeep;
    can_join_ = false;
  }
  uint64_t hash = kept > 0 ? frames_[kept - 1].hash : seed_ + static_cast<uint64_t>(end_);
  unchanged_ = std::min(unchanged_, kept);
  for (depth_ = kept; fresh > 0; ++depth_) {
    TrackedFrame& frame = frames_[depth_] = fresh_[--fresh];
    frame.hash = hash = mix(hash + frame.registers.address);
  }
}

}  // namespace tarry::runtime
