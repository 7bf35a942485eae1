// Usage: frames MODE [units=1000]
// Truth: all time is in main > MODE > work, where MODE has a frame that is hard to unwind:
//   realigned  its stack is realigned and grows at run time
//   huge       it is larger than the kernel's copy of the stack
//   by_rbx     its frame is found through a register other than the stack or frame pointer (x86-64)
// With the mode `coroutine`, it is in coroutine > work, on a stack that makecontext set up.
#include <alloca.h>
#include <ucontext.h>

#include <string_view>

#include "common.h"

extern "C" {

KEEP void work(long units) {
  burn(units);
#if defined(__x86_64__)
  asm volatile("xor %%ebx, %%ebx" ::: "rbx");
#endif
}

KEEP void realigned(long units) {
  alignas(128) char aligned[128];
  void* grown = alloca(units);
  asm volatile("" : : "r"(aligned), "r"(grown) : "memory");
  work(units);
  NO_TAIL_CALL();
}

KEEP void huge(long units) {
  char buffer[200'000];
  asm volatile("" : : "r"(buffer) : "memory");
  work(units);
  NO_TAIL_CALL();
}

KEEP void coroutine() {
  work(1000);
  NO_TAIL_CALL();
}

KEEP void run_coroutine() {
  static char stack[1 << 16];
  ucontext_t caller;
  ucontext_t callee;
  getcontext(&callee);
  callee.uc_stack = {stack, 0, sizeof stack};
  callee.uc_link = &caller;
  makecontext(&callee, coroutine, 0);
  swapcontext(&caller, &callee);
}

#if defined(__x86_64__)
void by_rbx(long units);
asm(R"(
  .text
  .type by_rbx, @function
by_rbx:
  .cfi_startproc
  push %rbx
  .cfi_adjust_cfa_offset 8
  .cfi_rel_offset %rbx, 0
  mov %rsp, %rbx
  .cfi_def_cfa_register %rbx
  and $-64, %rsp
  call work
  mov %rbx, %rsp
  .cfi_def_cfa_register %rsp
  pop %rbx
  .cfi_adjust_cfa_offset -8
  ret
  .cfi_endproc
  .size by_rbx, . - by_rbx
)");
#endif
}

int main(int argc, char** argv) {
  const std::string_view mode = argc > 1 ? argv[1] : "";
  const long units = arg(argc, argv, 2, 1000);
  if (mode == "realigned") realigned(units);
  if (mode == "coroutine") run_coroutine();
  if (mode == "huge") huge(units);
#if defined(__x86_64__)
  if (mode == "by_rbx") by_rbx(units);
#endif
}
