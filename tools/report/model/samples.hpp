#pragma once

#include "tools/report/model/definitions.hpp"
#include "writers/totals/cpu_state.hpp"

namespace rankscope::report {

using totals::cpu_states;
using totals::CpuState;

struct CpuStateName {
    const char* key;
    const char* label;
    const char* node;  // in the call trees
};
inline constexpr CpuStateName cpu_state_names[cpu_states] = {
    {"user", "user code", "(computation)"},
    {"kernel", "kernel", "(kernel)"},
    {"blocked", "blocked", "(blocked)"},
    {"waiting_for_cpu", "waiting for a CPU", "(waiting for a CPU)"}};

// Stands for the outer frames of a stack that lacks them.
inline constexpr const char* cut_stack = "(cut stack)";

// In the scan's table, the frame and the row are the location's own.
struct Sample {
    Ticks time;  // the mean, if it is summed
    double seconds;
    uint32_t count;
    uint32_t frame;         // the innermost; none if the stack is not known
    uint32_t row;           // none if it is not known
    uint32_t other_thread;  // not 0 for a thread without a location. Its master has the sample, and the row.
    CpuState state;
    bool in_runtime;  // MPI's, OpenMP's or the tracer's. The stack ends at the program's call of it.
    bool is_cut;      // the stack lacks its outer frames
    bool is_summed;
    uint32_t padding = 0;

    bool is_on_cpu() const { return state == CpuState::user || state == CpuState::kernel; }
};

// A location's own. The site's callers come between it and `caller`.
struct SampledFrame {
    uint32_t caller;
    uint32_t site;
};

// One function of a stack, at one line. Stacks that begin alike share their frames.
struct StackFrame {
    uint32_t caller;
    uint32_t function;
    uint32_t site;
};

struct OtherThreadsCount {
    uint64_t column;
    double count;
};

// In seconds, from MPI_Init to MPI_Finalize.
using CpuParts = std::array<double, cpu_states>;

}  // namespace rankscope::report
