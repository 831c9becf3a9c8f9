// Leaves the slot's address in r11, which no call passes an argument in.
.macro jump_through slot
    .cfi_startproc
    leaq \slot(%rip), %r11
    jmp *(%r11)
    .cfi_endproc
.endm

.macro enter_copy copy, wrapper
    movq rankscope_openmp_copy@gottpoff(%rip), %r11
    movl $\copy, %fs:(%r11)
    jmp *\wrapper(%rip)
.endm

// A slot's first target. No interposed function takes a floating-point argument.
    .text
    .globl rankscope_unbound
    .hidden rankscope_unbound
    .type rankscope_unbound, %function
rankscope_unbound:
    .cfi_startproc
.irp register, rdi, rsi, rdx, rcx, r8, r9, rax
    pushq %\register
    .cfi_adjust_cfa_offset 8
.endr
    movq %rdi, %rdx
    movq %r11, %rdi
    movq 56(%rsp), %rsi
    call rankscope_bind
    movq %rax, %r11
.irp register, rax, r9, r8, rcx, rdx, rsi, rdi
    popq %\register
    .cfi_adjust_cfa_offset -8
.endr
    jmp *%r11
    .cfi_endproc
    .size rankscope_unbound, . - rankscope_unbound
