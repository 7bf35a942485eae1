#include <algorithm>
#include <deque>

#include <fmt/core.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInstPrinter.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>

#include <tarry/base/text.h>
#include <tarry/binary/disassemble.h>
#include <tarry/binary/llvm_support.h>

namespace tarry {
namespace {

/// How many instructions back to look for a load. Sampling skids about this far past a slow one.
constexpr size_t kLoadReach = 8;

/// LLVM's parts for one architecture, which are costly to make.
class Decoder {
 public:
  Decoder(const char* triple_name, const char* features, uint64_t alignment)
      : triple_(triple_name), alignment_(alignment) {
    register_llvm_targets();
    std::string error;
    const llvm::Target* target = llvm::TargetRegistry::lookupTarget(triple_name, error);
    registers_.reset(target->createMCRegInfo(triple_name));
    assembly_.reset(target->createMCAsmInfo(*registers_, triple_name, options_));
    subtarget_.reset(target->createMCSubtargetInfo(triple_name, "", features));
    opcodes_.reset(target->createMCInstrInfo());
    context_ = std::make_unique<llvm::MCContext>(triple_, assembly_.get(), registers_.get(), subtarget_.get());
    disassembler_.reset(target->createMCDisassembler(*subtarget_, *context_));
    analysis_.reset(target->createMCInstrAnalysis(opcodes_.get()));
    printer_.reset(target->createMCInstPrinter(triple_, 0, *assembly_, *opcodes_, *registers_));
    printer_->setPrintImmHex(true);
    printer_->setPrintBranchImmAsAddress(true);
  }

  std::vector<Instruction> decode(FileAddress start, Bytes code) const {
    std::vector<Instruction> listing;
    std::deque<Decoded> recent;  // Latest first, back to the last jump.
    for (size_t offset = 0; offset < code.size(); offset += listing.back().range.size) {
      const Bytes rest = code.subspan(offset);
      Decoded decoded{start + offset, {}};
      uint64_t size = 0;
      if (disassembler_->getInstruction(decoded.instruction, size, {rest.data(), rest.size()}, decoded.address.value,
                                        llvm::nulls()) == llvm::MCDisassembler::Fail) {
        size = std::min(alignment_, uint64_t{rest.size()});
        listing.push_back({{decoded.address, size}, "(data) " + to_hex(rest.first(size))});
        recent.clear();
        continue;
      }
      Instruction& instruction = listing.emplace_back(Instruction{{decoded.address, size}, print(decoded, size)});
      if (leaves_straight_line(decoded.instruction)) {
        uint64_t target = 0;
        if (analysis_->evaluateBranch(decoded.instruction, decoded.address.value, size, target)) {
          instruction.target = FileAddress{target};
        }
      }
      instruction.fed_by = feeding_load(decoded.instruction, recent);
      remember(std::move(decoded), recent);
    }
    return listing;
  }

 private:
  struct Decoded {
    FileAddress address;
    llvm::MCInst instruction;
  };

  const llvm::MCInstrDesc& describe(const llvm::MCInst& instruction) const {
    return opcodes_->get(instruction.getOpcode());
  }

  bool leaves_straight_line(const llvm::MCInst& instruction) const {
    return describe(instruction).isBranch() || describe(instruction).isCall() || describe(instruction).isReturn();
  }

  void remember(Decoded decoded, std::deque<Decoded>& recent) const {
    if (leaves_straight_line(decoded.instruction) && !describe(decoded.instruction).isConditionalBranch()) {
      recent.clear();
      return;
    }
    recent.push_front(std::move(decoded));
    if (recent.size() > kLoadReach) recent.pop_back();
  }

  std::string print(const Decoded& decoded, uint64_t size) const {
    std::string raw;
    llvm::raw_string_ostream stream(raw);
    // x86 branches count from the end of the instruction.
    printer_->printInst(&decoded.instruction, decoded.address.value + (triple_.isX86() ? size : 0), "", *subtarget_,
                        stream);
    std::ranges::replace(raw, '\t', ' ');
    const std::string_view text = trim(raw);
    const size_t gap = text.find(' ');
    if (gap == std::string_view::npos) return std::string(text);
    return fmt::format("{:<7} {}", text.substr(0, gap), trim(text.substr(gap)));
  }

  bool writes(const llvm::MCInst& instruction, llvm::MCRegister wanted) const {
    return std::any_of(instruction.begin(), instruction.begin() + describe(instruction).getNumDefs(),
                       [&](const llvm::MCOperand& operand) {
                         return operand.isReg() && operand.getReg() != 0 &&
                                registers_->regsOverlap(operand.getReg(), wanted);
                       });
  }

  /// The nearest load that is the last writer of a register that `user` reads.
  std::optional<FileAddress> feeding_load(const llvm::MCInst& user, const std::deque<Decoded>& recent) const {
    std::optional<FileAddress> nearest;
    for (const llvm::MCOperand& operand : llvm::drop_begin(user, describe(user).getNumDefs())) {
      if (!operand.isReg() || operand.getReg() == 0) continue;
      const auto writer = std::ranges::find_if(
          recent, [&](const Decoded& earlier) { return writes(earlier.instruction, operand.getReg()); });
      if (writer != recent.end() && describe(writer->instruction).mayLoad()) {
        nearest = std::max(nearest, std::optional(writer->address));
      }
    }
    return nearest;
  }

  llvm::Triple triple_;
  uint64_t alignment_;
  llvm::MCTargetOptions options_;
  std::unique_ptr<llvm::MCRegisterInfo> registers_;
  std::unique_ptr<llvm::MCAsmInfo> assembly_;
  std::unique_ptr<llvm::MCSubtargetInfo> subtarget_;
  std::unique_ptr<llvm::MCInstrInfo> opcodes_;
  std::unique_ptr<llvm::MCContext> context_;
  std::unique_ptr<llvm::MCDisassembler> disassembler_;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis_;
  std::unique_ptr<llvm::MCInstPrinter> printer_;
};

}  // namespace

std::vector<Instruction> disassemble(Architecture architecture, FileAddress start, Bytes code) {
  if (architecture == Architecture::X64) {
    static thread_local const Decoder decoder("x86_64", "", 1);
    return decoder.decode(start, code);
  }
  if (architecture == Architecture::Arm64) {
    static thread_local const Decoder decoder("aarch64", "+all", 4);
    return decoder.decode(start, code);
  }
  return {};
}

}  // namespace tarry
