#pragma once

/* All that the shim knows of the CPU, for both its assembly and C++: the file with its jumps, the room that
 * `enter_copy` needs, the relocations by which a library imports a function, and glibc's oldest version. */
#if defined(__x86_64__)
#define RANKSCOPE_JUMPS "preload/shim/cpu/x86_64.inc"
#define RANKSCOPE_ENTRANCE_SIZE 32
#define RANKSCOPE_CALL_RELOCATION R_X86_64_JUMP_SLOT
#define RANKSCOPE_ADDRESS_RELOCATION R_X86_64_GLOB_DAT
#define RANKSCOPE_POINTER_RELOCATION R_X86_64_64
#define RANKSCOPE_FIRST_GLIBC "GLIBC_2.2.5"
#elif defined(__aarch64__)
#define RANKSCOPE_JUMPS "preload/shim/cpu/aarch64.inc"
#define RANKSCOPE_ENTRANCE_SIZE 32
#define RANKSCOPE_CALL_RELOCATION R_AARCH64_JUMP_SLOT
#define RANKSCOPE_ADDRESS_RELOCATION R_AARCH64_GLOB_DAT
#define RANKSCOPE_POINTER_RELOCATION R_AARCH64_ABS64
#define RANKSCOPE_FIRST_GLIBC "GLIBC_2.17"
#elif defined(__powerpc64__) && _CALL_ELF == 2
#define RANKSCOPE_JUMPS "preload/shim/cpu/ppc64le.inc"
#define RANKSCOPE_ENTRANCE_SIZE 64
#define RANKSCOPE_CALL_RELOCATION R_PPC64_JMP_SLOT
#define RANKSCOPE_ADDRESS_RELOCATION R_PPC64_GLOB_DAT
#define RANKSCOPE_POINTER_RELOCATION R_PPC64_ADDR64
#define RANKSCOPE_FIRST_GLIBC "GLIBC_2.17"
#else
#error "The shim has no jumps for this CPU"
#endif
