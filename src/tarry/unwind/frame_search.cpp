// The kernel tells the stack pointer of a blocked thread, but not its frame pointer. Where no inner frame has saved
// that, it is worked out from how far the function's first instructions move the stack pointer.
//
// That fails if the function moves it further, as alloca does. The stack is then searched for the saved return address.
// Calls that have long returned leave theirs behind among the variables, so the search prefers a call of this very
// function, and takes only what leads on to the root.

#include <algorithm>

#include <tarry/unwind/frame_row.h>
#include <tarry/unwind/stack_walk.h>

namespace tarry::unwind {
namespace {

constexpr uint64_t kSlotSize = sizeof(uint64_t);
constexpr int kMostCandidates = 64;
constexpr uint64_t kMostCodeRead = 16U << 10U;

/// From the stack pointer up to the frame pointer, in the body of the function. Nothing if its code does not say.
std::optional<uint64_t> size_of_frame(const Cpu& cpu, const ModuleFrames& frames, const FrameDescription& function,
                                      FileAddress address) {
  const std::optional<FrameRow> row = row_at(function, address);
  if (!row || cpu.size_of_locals == nullptr) return std::nullopt;
  const Bytes code = frames.code_from(function.code.start);
  const std::optional<uint64_t> locals =
      cpu.size_of_locals(code.first(std::min({code.size(), function.code.size, kMostCodeRead})));
  int64_t lowest_saved = -row->cfa_offset;
  for (const RegisterRule& rule : row->registers) {
    if (rule.kind == RegisterRule::Kind::AtOffset) lowest_saved = std::min<int64_t>(lowest_saved, rule.operand);
  }
  return locals ? std::optional(*locals - lowest_saved - row->cfa_offset) : std::nullopt;
}

}  // namespace

StackWalk::Callee StackWalk::callee_before(uint64_t value, RuntimeAddress start) const {
  const RuntimeAddress address{value & cpu_.address_mask};
  const CodeRegion* region = code_.find(call_site({address.value}));
  if (region->frames == nullptr) return Callee::Unknown;
  const std::optional<int64_t> offset =
      cpu_.direct_call_offset(region->frames->code_before(to_file(address, region->bias)));
  if (!offset) return Callee::Unknown;
  if (address + *offset == start) return Callee::Same;
  // A stub in the PLT lies amid the rules for all of them, and may lead anywhere.
  const FileAddress target = to_file(address + *offset, region->bias);
  const std::optional<FrameDescription> callee = region->frames->description_at(target);
  return callee && callee->code.start == target ? Callee::Other : Callee::Unknown;
}

WalkEnd StackWalk::find_frame_pointer(const StackWindow& window) {
  const WalkedFrame frame = storage_[count_ - 1];
  const FileAddress address = to_file(frame.address, frame.region->bias);
  const FrameRule rule = cache_.rule_at(cpu_, *frame.region, address);
  const std::optional<FrameDescription> function = frame.region->frames->description_at(address);
  if (rule.kind != FrameRule::Kind::FromFramePointer || !function) return WalkEnd::NeedsRegister;

  const Registers registers = registers_;
  const size_t count = count_;
  const bool was_guessed = guessed_;
  const uint64_t bottom = registers[cpu_.stack_pointer];
  const RuntimeAddress start{function->code.start.value + frame.region->bias.value};
  tracks_all_registers_ = false;
  int candidates_left = kMostCandidates;
  const auto leads_to_root = [&](uint64_t candidate, Callee worst) {
    uint64_t caller = 0;
    if (!window.read(candidate + rule.cfa_offset + rule.return_address_offset, caller) || !follows_call(caller) ||
        callee_before(caller, start) > worst || --candidates_left < 0)
      return false;
    registers_.set(cpu_.frame_pointer, candidate);
    if (resume(window) == WalkEnd::Root) return true;
    registers_ = registers;
    count_ = count;
    guessed_ = was_guessed;
    return false;
  };

  // A push that only aligns the stack is not in the rules.
  const std::optional<uint64_t> size = size_of_frame(cpu_, *frame.region->frames, *function, address);
  if (size &&
      (leads_to_root(bottom + *size, Callee::Other) || leads_to_root(bottom + *size + kSlotSize, Callee::Other)))
    return WalkEnd::Root;
  searched_ = true;
  // A function that was reached by a tail call follows the call of another.
  for (const Callee worst : {Callee::Same, Callee::Unknown, Callee::Other}) {
    for (uint64_t candidate = bottom; candidate - window.start < window.bytes.size(); candidate += kSlotSize) {
      if (leads_to_root(candidate, worst)) return WalkEnd::Root;
    }
  }
  return WalkEnd::NeedsRegister;
}

}  // namespace tarry::unwind
