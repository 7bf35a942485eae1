// What sleds and -finstrument-functions call.

#include <runtime/calls/call_events.h>
#include <runtime/calls/hooks.h>
#include <wire/calls_board.h>

namespace tarry::runtime {

static_assert(offsetof(CallCursor, limit) == 8 && offsetof(CallCursor, origin) == 16 &&
              offsetof(CallCursor, image_now) == 24 && offsetof(CallCursor, image) == 32 &&
              offsetof(CallCursor, sequence_offset) == 40 && offsetof(CallCursor, is_off) == 48);
static_assert(wire::kReturnBits == 16);
static_assert(static_cast<int>(wire::EventKind::CustomEvent) == 24);
static_assert(static_cast<int>(wire::EventKind::Entered) == 20 && static_cast<int>(wire::EventKind::TypedEvent) == 25);

[[gnu::used]] constinit uint32_t vector_size asm("tarry_vector_size") = 16;

void prepare_sled_hooks() {
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx")) vector_size = __builtin_cpu_supports("avx512f") ? 64 : 32;
}

}  // namespace tarry::runtime

// A sled's hook reports its own return address, beneath which lies the function's. Labels 2 to 3 are a restartable
// sequence, which 6 describes, and the last store publishes the event.
//
// The slow way saves vector registers too. At an entry or exit only eight can be in use, which spares a coroutine's
// small stack. A custom event comes amid a function, so it saves all.
asm(R"(
.macro HOOK name, kind, values, address=24(%rsp)
  .p2align 4
\name:
  .type \name, @function
  push %rax
  push %rdx
  push %rcx
  mov tarry_call_cursor@gottpoff(%rip), %r11
.if \values
1:cmpq $0, %fs:(%r11)
  je 5f
  mov %fs:40(%r11), %rcx
  lea 6f(%rip), %rax
  mov %rax, %fs:(%rcx)
2:mov %fs:24(%r11), %rax
  mov (%rax), %eax
  cmp %fs:32(%r11), %eax
  jne 5f
  mov %fs:(%r11), %r10
  test %r10, %r10
  jz 5f
  mov (%r10), %rcx
  cmp %fs:8(%r11), %rcx
  jae 5f
  rdtsc
  shl $32, %rdx
  or %rdx, %rax
  shl $8, %rax
  or $(\kind << 3 | \values), %rax
  mov %fs:16(%r11), %rdx
  lea (%rdx,%rcx,8), %rdx
  mov %rax, (%rdx)
  mov \address, %rax
  mov %rax, 8(%rdx)
  lea 32(%rsp), %rax
  shl $16, %rax
  mov 32(%rsp), %ax
  mov %rax, 16(%rdx)
.if \values == 3
  mov %rdi, 24(%rdx)
.endif
  add $(\values + 1), %rcx
  mov %rcx, (%r10)
3:pop %rcx
  pop %rdx
  pop %rax
  ret
  .long 0x53053053
4:jmp 1b
  .pushsection .data.rel.ro, "aw"
  .p2align 5
6:.long 0, 0
  .quad 2b, 3b - 2b, 4b
  .popsection
.endif
5:mov $\kind, %eax
  mov \address, %r10
  jmp tarry_slow_hook
.endm

  .text
  HOOK tarry_on_entry, 20, 2
  HOOK tarry_on_exit, 21, 2
  HOOK tarry_on_tail_exit, 22, 2
  HOOK tarry_on_entry_with_argument, 23, 3
  HOOK tarry_on_custom, 24, 0
  HOOK tarry_on_typed, 25, 0
  .globl __cyg_profile_func_enter, __cyg_profile_func_exit
  HOOK __cyg_profile_func_enter, 20, 2, %rdi
  HOOK __cyg_profile_func_exit, 21, 2, %rdi

.macro RECORD
  lea 40(%rbp), %rdx
  shl $16, %rdx
  mov 40(%rbp), %dx
  call tarry_record_slowly
.endm

.macro RECORD_KEEPING move, register, size
  sub $(8 * \size), %rsp
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7
  \move %\register\index, (\index * \size)(%rsp)
  .endr
  RECORD
  .irp index, 0, 1, 2, 3, 4, 5, 6, 7
  \move (\index * \size)(%rsp), %\register\index
  .endr
  jmp 9f
.endm

tarry_slow_hook:
  cmpb $0, %fs:48(%r11)
  jne 1f
  push %rbp
  mov %rsp, %rbp
  push %r8
  push %r9
  push 16(%rbp)
  push %rsi
  push %rdi
  mov %eax, %edi
  mov %rsp, %rcx
  mov %r10, %rsi
  and $-64, %rsp
  mov tarry_vector_size(%rip), %eax
  cmp $24, %edi
  jae 4f
  cmp $32, %eax
  ja 3f
  je 2f
  RECORD_KEEPING movaps, xmm, 16
2:RECORD_KEEPING vmovaps, ymm, 32
3:RECORD_KEEPING vmovaps, zmm, 64
4:cmp $32, %eax
  jae 5f
  sub $512, %rsp
  fxsave (%rsp)
  RECORD
  fxrstor (%rsp)
  jmp 9f
5:sub $2688, %rsp
  xor %edx, %edx
  .irp offset, 512, 520, 528, 536, 544, 552, 560, 568
  mov %rdx, \offset(%rsp)
  .endr
  mov $0xE6, %eax
  xsave (%rsp)
  RECORD
  xor %edx, %edx
  mov $0xE6, %eax
  xrstor (%rsp)
9:mov -8(%rbp), %r8
  mov -16(%rbp), %r9
  mov -32(%rbp), %rsi
  mov -40(%rbp), %rdi
  leave
1:pop %rcx
  pop %rdx
  pop %rax
  ret

.macro EVENT_HOOK name, hook
\name:
  pushfq
  push %r10
  push %r11
  call \hook
  pop %r11
  pop %r10
  popfq
  ret
.endm
  EVENT_HOOK tarry_on_custom_event, tarry_on_custom
  EVENT_HOOK tarry_on_typed_event, tarry_on_typed

  .pushsection .data.rel.ro, "aw"
  .p2align 3
  .globl tarry_sled_hooks
  .hidden tarry_sled_hooks
tarry_sled_hooks:
  .quad tarry_on_entry, tarry_on_exit, tarry_on_tail_exit, tarry_on_entry_with_argument
  .quad tarry_on_custom_event, tarry_on_typed_event
  .popsection
)");
