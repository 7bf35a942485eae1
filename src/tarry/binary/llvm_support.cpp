#include <mutex>

#include <llvm/Support/TargetSelect.h>

#include <tarry/binary/llvm_support.h>

namespace tarry {

void register_llvm_targets() {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86Disassembler();
    LLVMInitializeAArch64TargetInfo();
    LLVMInitializeAArch64TargetMC();
    LLVMInitializeAArch64Disassembler();
  });
}

}  // namespace tarry
