#include "tools/report/match/match.hpp"

#include "tools/report/terminal/progress.hpp"

namespace rankscope::report {
namespace {

struct Block {
    uint64_t key;
    uint64_t first;
    uint64_t count;
};

std::vector<Block> collective_blocks(const Definitions& definitions, const Tables& tables) {
    std::vector<Block> blocks;
    for (auto rest = tables.arrivals.chunks(); !rest.empty();) {
        auto communicator = take_group(rest, [](const Chunk& chunk) { return chunk.key; });
        const uint64_t key = communicator[0].key;
        if (is_numbered(key)) {
            blocks.push_back({key, 0, UINT64_MAX});
            continue;
        }
        const bool of_threads = definitions.communicators[key >> 32]->of_threads;
        uint64_t most = 0;
        while (!communicator.empty()) {
            most = std::max(most, count_records(take_member(definitions, of_threads, communicator)));
        }
        for (uint64_t first = 0; first < most; first += operations_per_block)
            blocks.push_back({key, first, operations_per_block});
    }
    return blocks;
}

}  // namespace

KeyMap<Ticks> open_requests(const Tables& tables, uint32_t rank) {
    KeyMap<Ticks> times;
    tables.open_requests.for_each(rank, [&](const OpenRequest& open) { times[open.request] = open.posted; });
    return times;
}

void find_waits(const Plan& plan, Tables& tables, const Executor& executor, TimeSpan focus) {
    const uint32_t ranks = plan.definitions.ranks;
    const size_t locations = plan.definitions.locations.size();
    const std::vector<Block> blocks = collective_blocks(plan.definitions, tables);
    Progress progress("Finding waits    ", (ranks + locations) / executor.processes() + blocks.size());
    executor.run(ranks, [&](size_t rank) {
        match_messages(plan, tables, rank);
        match_locks(plan, tables, rank);
        progress.advance(1);
    });
    executor.run_own(blocks.size(), [&](size_t index) {
        match_collectives(plan, tables, blocks[index].key, blocks[index].first, blocks[index].count);
        progress.advance(1);
    });
    std::vector<uint64_t> targets;
    for (auto rest = tables.window_locks.chunks(); !rest.empty();)
        targets.push_back(take_group(rest, [](const Chunk& chunk) { return chunk.key; })[0].key);
    executor.run_own(targets.size(), [&](size_t index) { match_window_locks(plan, tables, targets[index]); });
    finish_writing(tables.waits, tables.dependencies, tables.matches, tables.messages);
    clear(tables.sends, tables.completions, tables.receives, tables.delayed_receives, tables.open_requests,
          tables.arrivals, tables.locks, tables.window_locks);

    executor.run(locations, [&](size_t location) {
        sum_waits(plan, tables, focus, location);
        progress.advance(1);
    });
    finish_writing(tables.wait_ends, tables.wait_totals, tables.unknown_waits, tables.snapshot_waits,
                   tables.wait_intervals, tables.longest_waits);
    clear(tables.waits, tables.polls);
}

}  // namespace rankscope::report
