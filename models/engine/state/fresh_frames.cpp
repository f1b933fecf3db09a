// Keeps dead values out of new frames, where they would make equal states look different.
//
// Code that is compiled with `-pg -mfentry` calls __fentry__ before each function builds its frame.
// That zeroes what earlier calls left there, which the frame's unused slots would otherwise keep.
//
// Invariant: it writes only below the stack pointer, and only on a program's stack. It changes only
// registers that hold no argument, and that no caller expects to be kept.
#include "engine/state/allocator.hpp"
#include "engine/state/fibers.hpp"

#ifdef __x86_64__
static_assert(poolproof::checker::detail::Side::checker == poolproof::checker::detail::Side{});

// It goes down 128 bytes at a time, as scrub_below does, until it finds them clean.
asm(R"(
    .text
    .globl __fentry__
    .type __fentry__, @function
__fentry__:
    .cfi_startproc
    mov _ZN9poolproof7checker6detail4sideE@gottpoff(%rip), %r11
    cmpb $0, %fs:(%r11)
    je 2f
    mov %rsp, %r11
    and $-16, %r11
1:  sub $128, %r11
    movdqa (%r11), %xmm15
    .irp place, 16, 32, 48, 64, 80, 96, 112
    por \place(%r11), %xmm15
    .endr
    movq %r11, %xmm14
    pxor %xmm13, %xmm13
    pcmpeqb %xmm13, %xmm15
    pmovmskb %xmm15, %r11d
    cmp $0xFFFF, %r11d
    je 2f
    movq %xmm14, %r11
    .irp place, 0, 16, 32, 48, 64, 80, 96, 112
    movdqa %xmm13, \place(%r11)
    .endr
    jmp 1b
2:  xor %r11d, %r11d
    ret
    .cfi_endproc
    .size __fentry__, . - __fentry__

    .globl call_afresh
    .hidden call_afresh
    .type call_afresh, @function
call_afresh:
    .cfi_startproc
    .cfi_undefined rip
    .irp saved, ebx, ebp, r12d, r13d, r14d, r15d
    xor %\saved, %\saved
    .endr
    push %rbp
    call *%rdi
    .cfi_endproc
    .size call_afresh, . - call_afresh
)");
#else
void poolproof::checker::detail::call_afresh(void (*function)()) { function(); }
#endif
