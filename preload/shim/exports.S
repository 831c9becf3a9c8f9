// The shim's exports. Each jumps through a slot, so it fits any ABI and keeps the caller's return address.
// A slot is two words, the target and the export's name; a target is filled in at its first call.

#include "preload/shim/openmp_copies.h"

#include RANKSCOPE_JUMPS

.macro export name
    .section .rodata
.Lname_\name:
    .asciz "\name"
    .data
.Lslot_\name:
    .quad rankscope_unbound, .Lname_\name
    .text
    .globl \name
    .type \name, %function
    .balign 16
\name:
    jump_through .Lslot_\name
    .size \name, . - \name
.endm

.macro mark name
    .data
    .balign 8
    .globl \name
    .hidden \name
\name:
.endm

// This slot stays unbound: its target depends on the call.
    mark rankscope_dlsym_slot
    export dlsym

    mark rankscope_mpi_slots
#define FUNCTION(name, ...) export MPI_##name; export PMPI_##name;
#include "config/functions/mpi.def"
#undef FUNCTION
    mark rankscope_mpi_slots_end

    mark rankscope_phase_slots
.irp name, rankscope_phase_begin, rankscope_phase_end, rankscope_range_begin, rankscope_range_end
    export \name
.endr
.irp name, roctxRangePushA, roctxRangePop, roctxRangeStartA, roctxRangeStop
    export \name
.endr
    mark rankscope_phase_slots_end

// A routed export also has one entrance for each copy of libgomp. All of them lead to its wrapper.
.macro route name
    .data 1
.Lwrapper_\name:
    .quad 0
    .text 1
    .set copy, 0
    .rept RANKSCOPE_MOST_OPENMP_COPIES
    .balign RANKSCOPE_ENTRANCE_SIZE
    enter_copy copy, .Lwrapper_\name
    .set copy, copy + 1
    .endr
.endm

    .globl rankscope_openmp_wrappers, rankscope_openmp_entrances
    .hidden rankscope_openmp_wrappers, rankscope_openmp_entrances
    .data 1
    .balign 8
rankscope_openmp_wrappers:
    .text 1
    .balign RANKSCOPE_ENTRANCE_SIZE
rankscope_openmp_entrances:

    mark rankscope_openmp_slots
#define FUNCTION(name, ...) export name; route name;
#include "config/functions/openmp.def"
#undef FUNCTION
    mark rankscope_openmp_slots_end

    .section .note.GNU-stack, "", %progbits
