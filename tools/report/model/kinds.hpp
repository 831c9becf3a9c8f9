#pragma once

#include <cstddef>
#include <cstdint>

// The kinds of finding and of wait, with all that the analysis and the formats know of each.
namespace rankscope::report {

// Each row is a FindingTraits. Its name is also the kind's key in JSON.
#define FINDING_KINDS(ROW)           \
    ROW(late_sender, true, false)    \
    ROW(late_receiver, true, false)  \
    ROW(collective, true, false)     \
    ROW(finalize, true, false)       \
    ROW(omp_barrier, false, false)   \
    ROW(omp_lock, false, false)      \
    ROW(omp_ordered, false, false)   \
    ROW(omp_taskwait, false, false)  \
    ROW(window_lock, true, false)    \
    ROW(idle_threads, true, false)   \
    ROW(slowdown, false, false)      \
    ROW(migration, false, false)     \
    ROW(mpi_time, true, false)       \
    ROW(openmp_time, false, false)   \
    ROW(blocked, false, false)       \
    ROW(imbalance, true, false)      \
    ROW(io, false, false)            \
    ROW(shared_core, false, true)    \
    ROW(cpu_contention, false, true) \
    ROW(tracer_time, true, false)    \
    ROW(cut_short, false, false)     \
    ROW(deadlock, true, false)

// Each row is a WaitTraits, and is named after the finding that the wait leads to.
#define WAIT_KINDS(ROW)                                              \
    ROW(late_sender, false, "late sender", "a late sender")          \
    ROW(late_receiver, false, "late receiver", "a late receiver")    \
    ROW(collective, false, "collective", "a collective's last rank") \
    ROW(finalize, false, "finalize", "the last rank to finish")      \
    ROW(omp_barrier, true, "barrier", "a barrier's last thread")     \
    ROW(omp_lock, true, "lock", "a lock")                            \
    ROW(idle_threads, true, "idle", "work")                          \
    ROW(omp_ordered, true, "ordered", "an earlier iteration")        \
    ROW(omp_taskwait, true, "taskwait", "a task")                    \
    ROW(window_lock, false, "window lock", "a window's lock")

// What the analysis recognised behind a finding, which decides the advice. The name is the key in JSON.
#define SYMPTOMS(ROW)     \
    ROW(other)            \
    ROW(uneven_work)      \
    ROW(moving_imbalance) \
    ROW(serial_chain)     \
    ROW(tiny_messages)    \
    ROW(tiny_collectives) \
    ROW(needless_barrier) \
    ROW(blocking_send)    \
    ROW(serial_code)      \
    ROW(short_regions)    \
    ROW(contended_lock)   \
    ROW(growing_steps)    \
    ROW(slow_steps)

#define ROW(name) #name,
inline constexpr const char* symptom_names[] = {SYMPTOMS(ROW)};
#undef ROW

#define ROW(name, ...) name,
enum class Symptom : uint8_t { SYMPTOMS(ROW) };
enum class FindingKind : uint8_t { FINDING_KINDS(ROW) };
// If it is `unknown`, the partner is not in the trace. That is no wait state, and has no traits.
enum class WaitKind : uint8_t { WAIT_KINDS(ROW) unknown };
#undef ROW

struct FindingTraits {
    const char* key;
    bool needs_mpi;  // it is withheld if MPI ran untraced
    bool distorts;   // it inflates all other times, so it is listed first and `compare` warns of it
};
#define ROW(name, needs_mpi, distorts) {#name, needs_mpi, distorts},
inline constexpr FindingTraits finding_table[] = {FINDING_KINDS(ROW)};
#undef ROW

struct WaitTraits {
    const char* key;
    FindingKind finding;
    bool of_threads;      // the partner is a thread of the same rank
    const char* label;    // in tables
    const char* awaited;  // follows "Waiting for"
};
#define ROW(name, of_threads, label, awaited) {#name, FindingKind::name, of_threads, label, awaited},
inline constexpr WaitTraits wait_table[] = {WAIT_KINDS(ROW)};
#undef ROW

constexpr size_t index_of(auto enumerator) {
    return static_cast<size_t>(enumerator);
}

inline constexpr size_t wait_kinds = index_of(WaitKind::unknown);

constexpr const FindingTraits& traits(FindingKind kind) {
    return finding_table[index_of(kind)];
}

constexpr const WaitTraits& traits(WaitKind kind) {
    return wait_table[index_of(kind)];
}

}  // namespace rankscope::report
