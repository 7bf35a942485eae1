#pragma once

#include <tarry/base/hash.h>
#include <tarry/unwind/cpu.h>
#include <tarry/unwind/module_frames.h>

namespace tarry::unwind {

/// A frame's DWARF rules, shrunk to what nearly every frame needs.
struct FrameRule {
  enum class Kind : uint8_t {
    Missing,           ///< The code has no rules.
    Root,              ///< The frame has no caller.
    PlantedRoot,       ///< Its "return address" is the start of a function, as makecontext leaves it.
    FromStackPointer,  ///< CFA = stack pointer + `cfa_offset`.
    FromFramePointer,  ///< CFA = frame pointer + `cfa_offset`.
    General,           ///< It takes the full row.
  };

  Kind kind = Kind::Missing;
  int32_t cfa_offset = 0;
  int32_t return_address_offset = 0;  ///< From the CFA.
  int32_t frame_pointer_offset = 0;   ///< From the CFA; zero if the register is unchanged.
};

FrameRule parse_rule(const Cpu& cpu, const ModuleFrames& frames, FileAddress address);

/// Rules by module and file address, parsed on first use. It has a fixed size, and a collision replaces the older rule.
class RuleCache {
 public:
  FrameRule rule_at(const Cpu& cpu, const CodeRegion& region, FileAddress address) {
    if (region.frames == nullptr) return {};
    Slot& slot = slots_[mix(address.value ^ uint64_t{region.module} << 40U) % slots_.size()];
    if (slot.address != address || slot.module != region.module) {
      slot = {address, region.module, parse_rule(cpu, *region.frames, address)};
    }
    return slot.rule;
  }

 private:
  struct Slot {
    FileAddress address;
    uint32_t module = 0;
    FrameRule rule;
  };

  std::array<Slot, 1U << 14U> slots_;
};

}  // namespace tarry::unwind
