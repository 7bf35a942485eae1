#include <ranges>

#include <tarry/binary/kernel_names.h>
#include <tarry/record/tasks/stack_capture.h>

namespace tarry {
namespace {

/// Walking more than this for every sample would take the reader longer than the time between samples.
constexpr size_t kMostFrames = 16384;

ModuleId kernel_module(Profile& profile) {
  return profile.intern(Module{.path = profile.intern(marker::kKernel), .kind = ModuleKind::Kernel});
}

}  // namespace

StackId add_kernel_marker(Profile& profile, StackId caller) {
  return profile.add_marker(caller, marker::kKernel, kernel_module(profile));
}

StackCapture::StackCapture(Profile& profile, const unwind::Cpu& cpu)
    : profile_(profile), cpu_(cpu), kernel_start_(kernel_text_start()), frames_(kMostFrames) {}

CapturedStack StackCapture::capture(LiveThread& thread, const ThreadSnapshot& snapshot) {
  CapturedStack captured = capture_user_stack(thread, snapshot);
  if (snapshot.is_in_kernel) captured.stack = add_kernel_frames(captured.stack, snapshot);
  return captured;
}

CapturedStack StackCapture::capture_user_stack(LiveThread& thread, const ThreadSnapshot& snapshot) {
  using unwind::WalkEnd;
  if (!snapshot.registers) return {};
  const AddressSpace& code = thread.process->code;
  const unwind::WalkedFrame leaf{snapshot.registers->pc, code.find(snapshot.registers->pc)};
  // Inside exec the registers still belong to the old program.
  if (snapshot.is_in_kernel && leaf.region == nullptr) return {};
  if (snapshot.is_32_bit)
    return {intern_frames(profile_.add_marker({}, marker::kTruncated), {&leaf, 1}), StackQuality::CutNoRules};

  unwind::StackWalk walk(cpu_, code, *rules_, frames_);
  const unwind::StackWindow copy{(*snapshot.registers)[cpu_.stack_pointer], snapshot.stack};
  const WalkEnd end = walk.start(*snapshot.registers, copy);
  const std::span<const unwind::WalkedFrame> in_copy = walk.frames();
  if (end == WalkEnd::Root) {
    return {intern_frames({}, in_copy), walk.guessed() ? StackQuality::InferredNoRules : StackQuality::Whole};
  }
  if (end == WalkEnd::OutsideWindow &&
      thread.outer_stack.complete(walk, copy, thread.tid, snapshot.time, live_stack_)) {
    return {intern_frames({}, walk.frames()), StackQuality::InferredDeep};
  }
  // Inside exit the stack is gone.
  if (snapshot.is_in_kernel && snapshot.stack.empty()) return {};
  const bool is_deep = end == WalkEnd::OutsideWindow || end == WalkEnd::TooManyFrames;
  return {intern_frames(profile_.add_marker({}, marker::kTruncated), in_copy),
          is_deep ? StackQuality::CutDeep : StackQuality::CutNoRules};
}

StackId StackCapture::intern_frames(StackId root, std::span<const unwind::WalkedFrame> frames) {
  StackId stack = root;
  for (const unwind::WalkedFrame& frame : std::views::reverse(frames)) stack = add_frame(profile_, stack, frame);
  return stack;
}

StackId StackCapture::add_kernel_frames(StackId stack, const ThreadSnapshot& snapshot) {
  if (!kernel_start_ || snapshot.kernel_frames.empty()) return add_kernel_marker(profile_, stack);
  if (!stack) stack = add_kernel_marker(profile_, {});
  const ModuleId kernel = kernel_module(profile_);
  for (const RuntimeAddress address : std::views::reverse(snapshot.kernel_frames)) {
    stack = profile_.intern(Stack{stack, profile_.location_at(kernel, to_file(address, {kernel_start_->value}))});
  }
  return stack;
}

StackCapture::Blocked StackCapture::capture_blocked(const LiveThread& thread, const unwind::Registers& registers,
                                                    Bytes stack) {
  using unwind::WalkEnd;
  unwind::StackWalk walk(cpu_, thread.process->code, *rules_, frames_);
  const unwind::StackWindow copy{registers[cpu_.stack_pointer], stack};
  WalkEnd end = walk.start(registers, copy);
  const bool lacks_frame_pointer = end == WalkEnd::NeedsRegister;
  if (lacks_frame_pointer) end = walk.find_frame_pointer(copy);
  if (end == WalkEnd::Root) {
    const StackQuality quality = walk.guessed()    ? StackQuality::InferredNoRules
                                 : walk.searched() ? StackQuality::InferredFrame
                                                   : StackQuality::Whole;
    return {{intern_frames({}, walk.frames()), quality}, walk.frames(), walk.searched()};
  }
  const bool is_deep = end == WalkEnd::OutsideWindow || end == WalkEnd::TooManyFrames;
  return {{intern_frames(profile_.add_marker({}, marker::kTruncated), walk.frames()),
           is_deep ? StackQuality::CutDeep : StackQuality::CutNoRules},
          walk.frames(),
          end == WalkEnd::OutsideWindow || lacks_frame_pointer};
}

}  // namespace tarry
