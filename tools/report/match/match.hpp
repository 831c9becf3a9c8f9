#pragma once

#include "tools/report/parallel/executor.hpp"
#include "tools/report/scan/plan.hpp"
#include "tools/report/storage/key_map.hpp"

namespace rankscope::report {

// Pairs up what the locations did together, and leaves each location's waits during `focus` in the tables.
void find_waits(const Plan& plan, Tables& tables, const Executor& executor, TimeSpan focus);

// Takes one member's chunks from the front of a communicator's. Any thread of a rank may act for it.
inline std::span<const Chunk> take_member(const Definitions& definitions, bool of_threads,
                                          std::span<const Chunk>& chunks) {
    return take_group(chunks, [&](const Chunk& chunk) {
        return of_threads ? chunk.origin : definitions.locations[chunk.origin].rank;
    });
}

// When each request was posted that a thread of the rank left for another to complete.
KeyMap<Ticks> open_requests(const Tables& tables, uint32_t rank);

// The independent jobs that it consists of.
void match_messages(const Plan& plan, Tables& tables, uint32_t receiver);
void match_collectives(const Plan& plan, Tables& tables, uint64_t key, uint64_t first, uint64_t count);
void match_locks(const Plan& plan, Tables& tables, uint32_t rank);
void match_window_locks(const Plan& plan, Tables& tables, uint64_t key);
void sum_waits(const Plan& plan, Tables& tables, TimeSpan focus, uint32_t location);

}  // namespace rankscope::report
