// A function that is called from another module finds its own address in r12, and may change r2.
    .abiversion 2

.macro jump_to_word word
    addis r11, r12, (\word - 0b)@ha
    addi r11, r11, (\word - 0b)@l
    ld r12, 0(r11)
    mtctr r12
    bctr
.endm

.macro set_toc
    addis r2, r12, (.TOC. - 0b)@ha
    addi r2, r2, (.TOC. - 0b)@l
.endm

// Leaves the slot's address in r11, which no call passes an argument in.
.macro jump_through slot
    .cfi_startproc
0:  jump_to_word \slot
    .cfi_endproc
.endm

.macro enter_copy copy, wrapper
0:  set_toc
    addis r11, r2, rankscope_openmp_copy@got@tprel@ha
    ld r11, rankscope_openmp_copy@got@tprel@l(r11)
    li r0, \copy
    stwx r0, r11, r13
    jump_to_word \wrapper
.endm

.irp number, 0, 1, 2, 3, 4, 5, 11, 12, 13
    .set r\number, \number
.endr

// A slot's first target. No interposed function takes a floating-point argument.
    .text
    .globl rankscope_unbound
    .hidden rankscope_unbound
    .type rankscope_unbound, %function
    .balign 4
rankscope_unbound:
    .cfi_startproc
0:  set_toc
    mflr r0
    std r0, 16(r1)
    stdu r1, -96(r1)
    .cfi_def_cfa_offset 96
    .cfi_offset lr, 16
.irp argument, 3, 4, 5, 6, 7, 8, 9, 10
    std \argument, 8 + 8 * \argument(r1)
.endr
    mr r5, r3
    mr r3, r11
    mr r4, r0
    bl rankscope_bind
    nop
    mr r12, r3
.irp argument, 3, 4, 5, 6, 7, 8, 9, 10
    ld \argument, 8 + 8 * \argument(r1)
.endr
    addi r1, r1, 96
    .cfi_def_cfa_offset 0
    ld r0, 16(r1)
    mtlr r0
    .cfi_restore lr
    mtctr r12
    bctr
    .cfi_endproc
    .size rankscope_unbound, . - rankscope_unbound
