// Leaves the slot's address in x16, which is free for use between a call and its function.
.macro jump_through slot
    .cfi_startproc
    adrp x16, \slot
    add x16, x16, :lo12:\slot
    ldr x17, [x16]
    br x17
    .cfi_endproc
.endm

.macro enter_copy copy, wrapper
    adrp x16, :gottprel:rankscope_openmp_copy
    ldr x16, [x16, :gottprel_lo12:rankscope_openmp_copy]
    mrs x17, tpidr_el0
    mov w9, \copy
    str w9, [x17, x16]
    adrp x16, \wrapper
    ldr x17, [x16, :lo12:\wrapper]
    br x17
.endm

// A slot's first target. No interposed function takes a floating-point argument.
    .text
    .globl rankscope_unbound
    .hidden rankscope_unbound
    .type rankscope_unbound, %function
    .balign 4
rankscope_unbound:
    .cfi_startproc
    stp x29, x30, [sp, -80]!
    .cfi_def_cfa_offset 80
    .cfi_offset x29, -80
    .cfi_offset x30, -72
    stp x0, x1, [sp, 16]
    stp x2, x3, [sp, 32]
    stp x4, x5, [sp, 48]
    stp x6, x7, [sp, 64]
    mov x2, x0
    mov x0, x16
    mov x1, x30
    bl rankscope_bind
    mov x17, x0
    ldp x0, x1, [sp, 16]
    ldp x2, x3, [sp, 32]
    ldp x4, x5, [sp, 48]
    ldp x6, x7, [sp, 64]
    ldp x29, x30, [sp], 80
    .cfi_def_cfa_offset 0
    .cfi_restore x29
    .cfi_restore x30
    br x17
    .cfi_endproc
    .size rankscope_unbound, . - rankscope_unbound
