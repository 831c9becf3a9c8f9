#pragma once

#include <algorithm>
#include <cstdint>

// The kinds of finding and of wait, each with all that the analysis and the formats know of it.
namespace rankscope::report {

template <typename Enum>
constexpr size_t index_of(Enum value) {
    return static_cast<size_t>(value);
}

// A kind without its row, or a row out of order, does not compile.
template <typename Row, size_t Size, typename Enum>
consteval bool has_row_for_each(const Row (&table)[Size], Enum count) {
    size_t next = 0;
    return Size == index_of(count) &&
           std::ranges::all_of(table, [&](const Row& row) { return index_of(row.kind) == next++; });
}

enum class FindingKind : uint8_t {
    late_sender,
    late_receiver,
    collective,
    finalize,
    omp_barrier,
    omp_lock,
    idle_threads,
    mpi_time,
    openmp_time,
    imbalance,
    shared_core,
    cpu_contention,
    tracer_time,
    cut_short,
    deadlock,
    count
};

struct FindingTraits {
    FindingKind kind;
    const char* key;  // in JSON
    bool needs_mpi;   // it is withheld if MPI ran untraced
    bool distorts;    // it inflates all other times, so it is listed first and `compare` warns of it
};

inline constexpr FindingTraits finding_table[] = {
    {FindingKind::late_sender, "late_sender", true, false},
    {FindingKind::late_receiver, "late_receiver", true, false},
    {FindingKind::collective, "collective", true, false},
    {FindingKind::finalize, "finalize", true, false},
    {FindingKind::omp_barrier, "omp_barrier", false, false},
    {FindingKind::omp_lock, "omp_lock", false, false},
    {FindingKind::idle_threads, "idle_threads", true, false},
    {FindingKind::mpi_time, "mpi_time", true, false},
    {FindingKind::openmp_time, "openmp_time", false, false},
    {FindingKind::imbalance, "imbalance", true, false},
    {FindingKind::shared_core, "shared_core", false, true},
    {FindingKind::cpu_contention, "cpu_contention", false, true},
    {FindingKind::tracer_time, "tracer_time", true, false},
    {FindingKind::cut_short, "cut_short", false, false},
    {FindingKind::deadlock, "deadlock", true, false},
};
static_assert(has_row_for_each(finding_table, FindingKind::count));

constexpr const FindingTraits& traits(FindingKind kind) {
    return finding_table[index_of(kind)];
}

// `unknown` comes last and has no row: the partner is not in the trace, so it is no wait state.
enum class WaitKind : uint8_t {
    late_sender,
    late_receiver,
    collective,
    finalize,
    omp_barrier,
    omp_lock,
    idle,
    unknown
};
inline constexpr size_t wait_kinds = index_of(WaitKind::unknown);

struct WaitTraits {
    WaitKind kind;
    FindingKind finding;  // that it is_leader to
    bool of_threads;      // the partner is a thread of the same rank
    const char* label;    // in tables
    const char* awaited;  // follows "Waiting for"
    const char* title;    // of the finding, before the call

    const char* key() const { return traits(finding).key; }
};

inline constexpr WaitTraits wait_table[] = {
    {WaitKind::late_sender, FindingKind::late_sender, false, "late sender", "a late sender",
     "Late sender in"},
    {WaitKind::late_receiver, FindingKind::late_receiver, false, "late receiver", "a late receiver",
     "Late receiver in"},
    {WaitKind::collective, FindingKind::collective, false, "collective", "a collective's last rank",
     "Load imbalance before"},
    {WaitKind::finalize, FindingKind::finalize, false, "finalize", "the last rank to finish",
     "Load imbalance before"},
    {WaitKind::omp_barrier, FindingKind::omp_barrier, true, "barrier", "a barrier's last thread",
     "Thread imbalance before"},
    {WaitKind::omp_lock, FindingKind::omp_lock, true, "lock", "a lock", "Lock contention in"},
    {WaitKind::idle, FindingKind::idle_threads, true, "idle", "work", "Serial code after"},
};
static_assert(has_row_for_each(wait_table, WaitKind::unknown));

constexpr const WaitTraits& traits(WaitKind kind) {
    return wait_table[index_of(kind)];
}

}  // namespace rankscope::report
