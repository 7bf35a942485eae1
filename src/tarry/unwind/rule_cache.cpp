#include <utility>

#include <tarry/unwind/frame_row.h>
#include <tarry/unwind/rule_cache.h>

namespace tarry::unwind {

FrameRule parse_rule(const Cpu& cpu, const ModuleFrames& frames, FileAddress address) {
  using Kind = FrameRule::Kind;
  using Where = RegisterRule::Kind;

  const std::optional<FrameDescription> description = frames.description_at(address);
  const std::optional<FrameRow> row = description ? row_at(*description, address) : std::nullopt;
  if (!description || !row) {
    if (frames.is_entry_code(address)) return {Kind::Root};
    const std::optional<FrameDescription> next = frames.description_at(address + 1);
    const bool is_planted =
        next && next->code.start == address + 1 && !cpu.ends_in_call(frames.code_before(address + 1));
    return {is_planted ? Kind::PlantedRoot : Kind::Missing};
  }

  const RegisterRule& return_address = row->registers[cpu.return_address];
  const RegisterRule& frame_pointer = row->registers[cpu.frame_pointer];
  if (return_address.kind == Where::Undefined) return {Kind::Root};

  const auto is_on_stack = [](const RegisterRule& rule) {
    return rule.kind == Where::AtOffset && rule.operand != 0 && std::in_range<int32_t>(rule.operand);
  };
  const bool has_plain_cfa = row->cfa_expression.empty() && std::in_range<int32_t>(row->cfa_offset) &&
                             (row->cfa_register == cpu.stack_pointer || row->cfa_register == cpu.frame_pointer);
  if (description->is_signal_frame || !has_plain_cfa || !is_on_stack(return_address) ||
      (frame_pointer.kind != Where::Unchanged && !is_on_stack(frame_pointer)) ||
      row->registers[cpu.stack_pointer].kind != Where::Unchanged) {
    return {Kind::General};
  }
  return {row->cfa_register == cpu.stack_pointer ? Kind::FromStackPointer : Kind::FromFramePointer,
          static_cast<int32_t>(row->cfa_offset), static_cast<int32_t>(return_address.operand),
          static_cast<int32_t>(frame_pointer.operand)};
}

}  // namespace tarry::unwind
