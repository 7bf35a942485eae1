#include <algorithm>

#include <fmt/core.h>

#include <tarry/base/byte_reader.h>
#include <tarry/base/text.h>
#include <tarry/formats/perf/stacks.h>

namespace tarry::perf_data {
namespace {

constexpr uint64_t kLowestMarker = -uint64_t{4095};
constexpr uint64_t kKernelMarker = -uint64_t{128};
constexpr uint64_t kProgramMarker = -uint64_t{512};
/// perf copies at most 64 KiB.
constexpr size_t kDeepestCopy = 8192;

unwind::Registers registers_in(Bytes values, uint64_t mask, const unwind::Cpu& cpu) {
  constexpr unsigned kPc = 32;
  constexpr unsigned kNone = 33;
  // From perf's numbers to DWARF's. On arm64 they are the same.
  constexpr std::array<unsigned, 24> kX64Numbers{0,     3,     2,     1,     4, 5, 6,  7,  kPc, kNone, kNone, kNone,
                                                 kNone, kNone, kNone, kNone, 8, 9, 10, 11, 12,  13,    14,    15};
  unwind::Registers registers;
  for (ByteReader in(values); mask != 0; mask &= mask - 1) {
    unsigned number = std::countr_zero(mask);
    if (&cpu == &unwind::kX64) number = number < kX64Numbers.size() ? kX64Numbers[number] : kNone;
    const uint64_t value = in.u64();
    if (number == kPc) registers.pc = {value};
    if (number < kPc) registers.set(number, value);
  }
  return registers;
}

}  // namespace

SampleStacks::SampleStacks(const Header& header, MappedCode& code, const AddressSpace& kernel, Profile& profile)
    : header_(header), code_(code), kernel_(kernel), profile_(profile), walked_(kDeepestCopy) {}

const unwind::Cpu* SampleStacks::cpu_of(const Event& event) const {
  const std::string& name = header_.architecture;
  // A file that is cut short has lost the name.
  if (name == "aarch64" || (name.empty() && event.registers == 0x1FFFFFFFF)) return &unwind::kArm64;
  return name == "x86_64" || (name.empty() && event.registers == 0xFF0FFF) ? &unwind::kX64 : nullptr;
}

void SampleStacks::split_chain(const RawSample& raw, bool is_in_kernel) {
  in_kernel_.clear();
  in_program_.clear();
  std::vector<unwind::WalkedFrame>& innermost = is_in_kernel ? in_kernel_ : in_program_;
  std::vector<unwind::WalkedFrame>* part = &innermost;
  for (ByteReader in(raw.chain); !in.at_end();) {
    const uint64_t value = in.u64();
    if (value >= kLowestMarker) {
      part = value == kProgramMarker || (value == kDeferredMarker && !raw.deferral_cookie()) ? &in_program_ : nullptr;
      if (value == kKernelMarker && is_in_kernel) part = &in_kernel_;
    } else if (part != nullptr) {
      part->push_back({part->empty() ? RuntimeAddress{value} : call_site({value})});
    }
  }
  // A precise event knows the instruction better than the interrupt does.
  if (innermost.empty()) innermost.emplace_back();
  innermost.front().address = raw.address;
  for (unwind::WalkedFrame& frame : in_kernel_) frame.region = code_.find(kernel_, frame.address);
  for (unwind::WalkedFrame& frame : in_program_) frame.region = find(frame.address);
}

StackQuality SampleStacks::unwind_copy(const RawSample& raw, const unwind::Cpu& cpu) {
  using unwind::WalkEnd;
  const unwind::Registers registers = registers_in(raw.registers, header_.events[raw.event].registers, cpu);
  // Inside exec and exit, the registers belong to a program that is gone.
  if (!in_kernel_.empty() && (raw.stack.empty() || find(registers.pc) == nullptr)) return StackQuality::Whole;
  unwind::StackWalk walk(cpu, *this, *rules_, walked_);
  const WalkEnd end = walk.start(registers, {registers[cpu.stack_pointer], raw.stack});
  const std::span<const unwind::WalkedFrame> frames = walk.frames();
  in_program_.resize(in_kernel_.empty() ? 1 : 0);
  in_program_.insert(in_program_.end(), frames.begin() + std::ssize(in_program_), frames.end());
  if (end == WalkEnd::Root) return walk.guessed() ? StackQuality::InferredNoRules : StackQuality::Whole;
  return end == WalkEnd::OutsideWindow || end == WalkEnd::TooManyFrames ? StackQuality::CutDeep
                                                                        : StackQuality::CutNoRules;
}

/// The kernel follows the frame pointer, whatever the code keeps in that register.
StackQuality SampleStacks::check_chain(const unwind::Cpu* cpu) {
  if (in_program_.empty()) return StackQuality::Whole;
  const unwind::WalkedFrame& leaf = in_program_.front();
  if (cpu != nullptr && leaf.region != nullptr &&
      rules_->rule_at(*cpu, *leaf.region, to_file(leaf.address, leaf.region->bias)).kind ==
          unwind::FrameRule::Kind::FromStackPointer)
    ++without_frame_pointer_;
  const auto garbage =
      std::ranges::find(in_program_.begin() + 1, in_program_.end(), nullptr, &unwind::WalkedFrame::region);
  if (garbage == in_program_.end()) return StackQuality::Whole;
  in_program_.erase(garbage, in_program_.end());
  // The C library starts every thread, and seldom has frame pointers itself.
  const std::string_view outermost =
      in_program_.size() > 1 ? profile_.module_name({in_program_.back().region->module}) : "";
  return outermost.starts_with("libc.") || outermost.starts_with("libc-") || outermost.starts_with("libpthread")
             ? StackQuality::Whole
             : StackQuality::CutNoRules;
}

void SampleStacks::build(const RawSample& raw, bool is_in_kernel, const AddressSpace& process, Sample& sample) {
  process_ = &process;
  ++samples_;
  split_chain(raw, is_in_kernel);
  const Event& event = header_.events[raw.event];
  const unwind::Cpu* cpu = cpu_of(event);
  if (event.has(Field::Stack) && cpu != nullptr && !raw.registers.empty()) {
    sample.quality = unwind_copy(raw, *cpu);
  } else {
    sample.quality = event.has(Field::Chain) ? check_chain(cpu) : StackQuality::Whole;
  }
  StackId stack;
  if (sample.quality >= StackQuality::CutDeep) stack = profile_.add_marker({}, marker::kTruncated);
  for (const auto* part : {&in_program_, &in_kernel_}) {
    for (const unwind::WalkedFrame& frame : std::views::reverse(*part)) stack = add_frame(profile_, stack, frame);
  }
  sample.stack = stack;
}

void SampleStacks::report() const {
  if (share(without_frame_pointer_, samples_) < 0.05) return;
  profile_.report(
      {"frame-pointer-stacks", Severity::Warning,
       fmt::format("perf followed frame pointers, but {} of the samples are in code that has none, so their "
                   "callers are missing or wrong. Use `tarry record`, or perf record --call-graph dwarf.",
                   format_share(without_frame_pointer_, samples_))});
}

}  // namespace tarry::perf_data
