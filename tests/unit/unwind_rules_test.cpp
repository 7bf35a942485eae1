// Our reading of unwind tables, against LLVM's.

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/DebugInfo/DWARF/DWARFDebugFrame.h>

#include <tarry/base/text.h>
#include <tarry/binary/frame_tables.h>
#include <tarry/unwind/frame_row.h>
#include <tests/support/scratch_test.h>

namespace tarry::testing {
namespace {

using llvm::dwarf::UnwindLocation;
using Kind = unwind::RegisterRule::Kind;

bool is_same_rule(const unwind::RegisterRule& ours, const std::optional<UnwindLocation>& theirs) {
  switch (theirs ? theirs->getLocation() : UnwindLocation::Same) {
    case UnwindLocation::Undefined:
      return ours.kind == Kind::Undefined;
    case UnwindLocation::CFAPlusOffset:
      return (ours.kind == Kind::AtOffset || ours.kind == Kind::IsOffset) && ours.operand == theirs->getOffset();
    case UnwindLocation::RegPlusOffset:
      return ours.kind == Kind::InRegister && ours.operand == theirs->getRegister();
    case UnwindLocation::DWARFExpr:
      return !ours.expression.empty();
    default:
      return ours.kind == Kind::Unchanged;
  }
}

bool is_same_row(const unwind::FrameRow& ours, const llvm::dwarf::UnwindRow& theirs) {
  const UnwindLocation& cfa = theirs.getCFAValue();
  bool same =
      cfa.getLocation() == UnwindLocation::DWARFExpr
          ? !ours.cfa_expression.empty()
          : ours.cfa_expression.empty() && ours.cfa_register == cfa.getRegister() && ours.cfa_offset == cfa.getOffset();
  for (unsigned number = 0; number < unwind::kRegisterCount; ++number) {
    same &= is_same_rule(ours.registers[number], theirs.getRegisterLocations().getRegisterLocation(number));
  }
  return same;
}

class UnwindRules : public ScratchTest {
 protected:
  /// Returns how many rows it compared.
  static size_t compare_with_llvm(const std::string& file) {
    const ObjectFile::Shared binary = or_fail(ObjectFile::open(file));
    const FrameTables tables(binary);
    const auto context = llvm::DWARFContext::create(binary->llvm());
    size_t compared = 0;
    for (const llvm::dwarf::FrameEntry& entry : llvm::cantFail(context->getEHFrame())->entries()) {
      const auto* fde = llvm::dyn_cast<llvm::dwarf::FDE>(&entry);
      const auto rows = fde != nullptr ? llvm::expectedToOptional(llvm::dwarf::UnwindTable::create(fde)) : std::nullopt;
      if (!rows) continue;
      for (const llvm::dwarf::UnwindRow& theirs : *rows) {
        const FileAddress address{theirs.getAddress()};
        if (address.value >= fde->getInitialLocation() + fde->getAddressRange()) continue;
        const auto description = tables.description_at(address);
        const auto ours = description ? unwind::row_at(*description, address) : std::nullopt;
        EXPECT_TRUE(ours && is_same_row(*ours, theirs)) << file << " at 0x" << std::hex << address.value;
        if (HasFailure()) return compared;
        ++compared;
      }
    }
    return compared;
  }
};

TEST_F(UnwindRules, OfTheSystemLibraries) {
  for (const std::string library : {"libc.so.6", "libstdc++.so.6"}) {
    EXPECT_GT(compare_with_llvm(std::string(trim(succeed("g++ -print-file-name=" + library)))), 10'000);
  }
}

TEST_F(UnwindRules, OfAStaticProgramWhichHasNoIndex) {
  build("frames", "-static");
  EXPECT_GT(compare_with_llvm(path("frames")), 1000);
}

TEST_F(UnwindRules, OfArm64) {
  succeed(
      "clang++-19 --target=aarch64-linux-gnu -mbranch-protection=standard -O1 -nostdlib -shared -fuse-ld=lld "
      "freestanding.cpp -o arm64.so");
  EXPECT_GT(compare_with_llvm(path("arm64.so")), 5);
}

}  // namespace
}  // namespace tarry::testing
