#include <tarry/unwind/frame_reader.h>
#include <tarry/unwind/frame_row.h>
#include <tarry/unwind/stack_walk.h>

namespace tarry::unwind {
namespace {

constexpr uint64_t kWord = sizeof(uint64_t);
/// A frame pointer farther than this from the stack pointer is taken for an ordinary value.
constexpr uint64_t kLargestGuessedFrame = 1U << 20U;

/// Code this close to the target of a call is taken for the same function.
constexpr uint64_t kLargestStub = 64;

struct Recovered {
  std::optional<uint64_t> value;
  uint64_t slot = 0;
};

Recovered recover(FrameReader& reader, const RegisterRule& rule, unsigned number, uint64_t cfa,
                  uint64_t stack_pointer) {
  using Kind = RegisterRule::Kind;
  std::optional<uint64_t> slot;
  switch (rule.kind) {
    case Kind::Unchanged:
      return {reader.register_value(number)};
    case Kind::Undefined:
      return {};
    case Kind::InRegister:
      return {reader.register_value(rule.operand)};
    case Kind::IsOffset:
      return {cfa + rule.operand};
    case Kind::IsExpression:
      return {reader.evaluate(rule.expression, cfa)};
    case Kind::AtOffset:
      slot = cfa + rule.operand;
      // Compilers leave the rule in place after an epilogue has popped the register.
      if (*slot < stack_pointer) return {reader.register_value(number)};
      break;
    case Kind::AtExpression:
      slot = reader.evaluate(rule.expression, cfa);
      break;
  }
  return slot ? Recovered{reader.memory(*slot), *slot} : Recovered{};
}

}  // namespace

WalkEnd StackWalk::start(const Registers& registers, const StackWindow& window) {
  tracks_all_registers_ = false;
  const WalkEnd end = walk_from(registers, window);
  return end != WalkEnd::NeedsRegister ? end : start_with_all_registers(registers, window);
}

WalkEnd StackWalk::start_with_all_registers(const Registers& registers, const StackWindow& window) {
  tracks_all_registers_ = true;
  return walk_from(registers, window);
}

WalkEnd StackWalk::walk_from(const Registers& registers, const StackWindow& window) {
  registers_ = registers;
  guessed_ = false;
  storage_[0] = {registers.pc, code_.find(registers.pc)};
  count_ = 1;
  return resume(window);
}

WalkEnd StackWalk::resume(const StackWindow& window) {
  while (count_ < storage_.size()) {
    if (const Step end = step(window)) return *end;
  }
  return WalkEnd::TooManyFrames;
}

StackWalk::Step StackWalk::step(const StackWindow& window) {
  WalkedFrame& frame = storage_[count_ - 1];
  if (frame.region == nullptr) return step_by_guess(window);
  const FrameRule rule = cache_.rule_at(cpu_, *frame.region, to_file(frame.address, frame.region->bias));
  switch (rule.kind) {
    case FrameRule::Kind::Root:
      return WalkEnd::Root;
    case FrameRule::Kind::PlantedRoot:
      if (count_ == 1) return step_by_guess(window);
      frame.address = registers_.pc;
      return WalkEnd::Root;
    case FrameRule::Kind::Missing:
      return step_by_guess(window);
    case FrameRule::Kind::General:
      return step_by_row(window);
    default:
      return tracks_all_registers_ ? step_by_row(window) : step_by_rule(rule, window);
  }
}

StackWalk::Step StackWalk::step_by_rule(const FrameRule& rule, const StackWindow& window) {
  const unsigned base = rule.kind == FrameRule::Kind::FromStackPointer ? cpu_.stack_pointer : cpu_.frame_pointer;
  if (!registers_.has(base)) return WalkEnd::NeedsRegister;
  const uint64_t stack_pointer = registers_[cpu_.stack_pointer];
  const uint64_t cfa = registers_[base] + rule.cfa_offset;
  if (cfa <= stack_pointer) return WalkEnd::BadFrame;

  const uint64_t return_slot = cfa + rule.return_address_offset;
  uint64_t return_address = 0;
  if (!window.read(return_slot, return_address)) return lack(return_slot);
  // A slot below the stack pointer has been popped already.
  if (const uint64_t slot = cfa + rule.frame_pointer_offset; slot != cfa && slot >= stack_pointer) {
    uint64_t frame_pointer = 0;
    if (!window.read(slot, frame_pointer)) return lack(slot);
    registers_.set(cpu_.frame_pointer, frame_pointer);
  }
  registers_.forget_all_but(cpu_.frame_pointer);
  registers_.set(cpu_.stack_pointer, cfa);
  return add_caller(return_address, return_slot);
}

StackWalk::Step StackWalk::step_by_row(const StackWindow& window) {
  WalkedFrame& frame = storage_[count_ - 1];
  const FileAddress address = to_file(frame.address, frame.region->bias);
  const std::optional<FrameDescription> description = frame.region->frames->description_at(address);
  const std::optional<FrameRow> row = description ? row_at(*description, address) : std::nullopt;
  if (!description || !row) return WalkEnd::NoRules;
  frame.is_signal_frame = description->is_signal_frame;

  // On x86-64 the return-address column is the program counter, and the PLT's rule reads it.
  if (cpu_.call_pushes) registers_.set(cpu_.return_address, registers_.pc.value);
  FrameReader reader(registers_, window);
  const auto failure = [&]() -> Step {
    if (const std::optional<uint64_t> missing = reader.lacked_memory()) return lack(*missing);
    return reader.lacked_register() ? WalkEnd::NeedsRegister : WalkEnd::BadFrame;
  };

  const bool has_expression = !row->cfa_expression.empty();
  std::optional<uint64_t> cfa =
      has_expression ? reader.evaluate(row->cfa_expression) : reader.register_value(row->cfa_register);
  if (!cfa) return failure();
  if (!has_expression) *cfa += row->cfa_offset;

  const uint64_t stack_pointer = registers_[cpu_.stack_pointer];
  const auto caller_value = [&](unsigned number) {
    return recover(reader, row->registers[number], number, *cfa, stack_pointer);
  };
  const Recovered return_address = caller_value(cpu_.return_address);
  if (!return_address.value) return failure();

  Registers caller;
  for (unsigned number = 0; number < kRegisterCount; ++number) {
    if (const std::optional<uint64_t> value = caller_value(number).value) caller.set(number, *value);
  }
  if (row->registers[cpu_.stack_pointer].kind == RegisterRule::Kind::Unchanged) caller.set(cpu_.stack_pointer, *cfa);
  if (!caller.has(cpu_.stack_pointer)) return failure();
  const bool stands_still = caller[cpu_.stack_pointer] == stack_pointer && *return_address.value == registers_.pc.value;
  if (stands_still) return WalkEnd::BadFrame;
  registers_ = caller;
  return add_caller(*return_address.value, return_address.slot, description->is_signal_frame);
}

StackWalk::Step StackWalk::step_by_guess(const StackWindow& window) {
  const uint64_t stack_pointer = registers_[cpu_.stack_pointer];
  // A leaf such as a PLT stub has made no frame: its return address is where the call left it.
  if (count_ == 1) {
    if (is_new_thread()) return WalkEnd::Root;
    uint64_t value = registers_[cpu_.return_address];
    if ((!cpu_.call_pushes || window.read(stack_pointer, value)) && follows_call(value)) {
      guessed_ = !follows_call_to_leaf(value);
      if (cpu_.call_pushes) registers_.set(cpu_.stack_pointer, stack_pointer + kWord);
      return add_caller(value, cpu_.call_pushes ? stack_pointer : 0);
    }
  }

  const uint64_t record = registers_[cpu_.frame_pointer];
  if (!registers_.has(cpu_.frame_pointer) || record - stack_pointer > kLargestGuessedFrame) return WalkEnd::NoRules;
  uint64_t frame_pointer = 0;
  uint64_t return_address = 0;
  if (!window.read(record + kWord, return_address)) return lack(record + kWord);
  if (!window.read(record, frame_pointer) || !follows_call(return_address)) return WalkEnd::NoRules;
  guessed_ = true;
  registers_.set(cpu_.frame_pointer, frame_pointer);
  registers_.forget_all_but(cpu_.frame_pointer);
  registers_.set(cpu_.stack_pointer, record + 2 * kWord);
  return add_caller(return_address, record + kWord);
}

StackWalk::Step StackWalk::add_caller(uint64_t value, uint64_t slot, bool was_interrupted) {
  registers_.pc = {value & cpu_.address_mask};
  if (value == 0) return guessed_ ? WalkEnd::BadFrame : WalkEnd::Root;  // How some runtimes end a stack.
  const RuntimeAddress address = was_interrupted ? registers_.pc : call_site({registers_.pc.value});
  const CodeRegion* region = storage_[count_ - 1].region;
  if (region == nullptr || !region->range.contains(address)) region = code_.find(address);
  if (region == nullptr) return WalkEnd::BadFrame;
  storage_[count_++] = {address, region, slot};
  return std::nullopt;
}

StackWalk::Step StackWalk::lack(uint64_t address) {
  missing_address_ = address;
  return WalkEnd::OutsideWindow;
}

bool StackWalk::is_new_thread() const {
  constexpr unsigned kResult = 0;
  const CodeRegion* region = storage_[0].region;
  return cpu_.ends_in_clone != nullptr && region != nullptr && region->frames != nullptr && registers_.has(kResult) &&
         registers_[kResult] == 0 &&
         cpu_.ends_in_clone(region->frames->code_before(to_file(registers_.pc, region->bias)));
}

bool StackWalk::follows_call(uint64_t value) const {
  const RuntimeAddress address{value & cpu_.address_mask};
  const CodeRegion* region = code_.find(call_site({address.value}));
  if (region == nullptr) return false;
  return region->frames == nullptr || cpu_.ends_in_call(region->frames->code_before(to_file(address, region->bias)));
}

bool StackWalk::follows_call_to_leaf(uint64_t value) const {
  const RuntimeAddress address{value & cpu_.address_mask};
  const CodeRegion* region = code_.find(call_site({address.value}));
  if (region == nullptr || region->frames == nullptr) return false;
  const std::optional<int64_t> offset =
      cpu_.direct_call_offset(region->frames->code_before(to_file(address, region->bias)));
  return offset && RuntimeRange{address + *offset, kLargestStub}.contains(storage_[0].address);
}

}  // namespace tarry::unwind
