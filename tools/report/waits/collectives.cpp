#include "tools/report/scan/wait_writer.hpp"
#include "tools/report/waits/cursor.hpp"
#include "tools/report/waits/waits.hpp"

namespace rankscope::report {
namespace {

struct Comer {
    Ticks start = 0;
    uint32_t location = none;
};

struct Member {
    uint32_t rank;
    std::span<const Chunk> chunks;
};

// In the communicator's own order, which a prefix operation follows.
std::vector<Member> members_of(const Definitions& definitions, const Tables& tables, uint64_t key) {
    const Membership& membership = *definitions.communicators[key >> 32];
    std::vector<Member> members;
    for (auto rest = tables.arrivals.chunks(key); !rest.empty();) {
        const auto chunks = take_member(definitions, membership.of_threads, rest);
        members.push_back({definitions.locations[chunks[0].origin].rank, chunks});
    }
    if (membership.of_threads || std::is_sorted(membership.members.begin(), membership.members.end()))
        return members;
    KeyMap<size_t> positions;
    for (const uint32_t rank : membership.members) positions.try_emplace(rank, positions.size());
    for (const Member& member : members) positions.try_emplace(member.rank, positions.size());
    std::sort(members.begin(), members.end(),
              [&](const Member& a, const Member& b) { return positions.at(a.rank) < positions.at(b.rank); });
    return members;
}

}  // namespace

// The nth operation of each member is the same one. A first pass finds whom it had to wait for.
void match_collectives(const Plan& plan, Tables& tables, uint64_t key, uint64_t first, uint64_t count) {
    const std::vector<Member> members = members_of(plan.definitions, tables, key);
    if (members.size() < 2) return;
    const auto for_each_arrival = [&](auto&& visit) {
        for (const Member& member : members) {
            Cursor<Arrival> cursor(tables.arrivals, member.chunks, first);
            for (size_t index = 0; index < count && cursor.get() != nullptr; ++index, cursor.advance()) {
                visit(index, *cursor.get(), cursor.location(), member.rank == cursor.get()->root);
            }
        }
    };

    const bool is_finalize = key == pair_key(plan.definitions.all_ranks, 0);
    WaitWriter waits(tables, plan.chunk_records);
    std::vector<Comer> awaited;
    for_each_arrival([&](size_t index, const Arrival& arrival, uint32_t location, bool is_root) {
        if (index == awaited.size()) awaited.emplace_back();
        Comer& latest = awaited[index];
        if (arrival.pattern == Pattern::prefix) {
            waits.add(location, arrival.call, WaitKind::collective, latest.start, latest.location);
        }
        if (arrival.pattern == Pattern::one_to_all ? is_root : arrival.start > latest.start) {
            latest = {arrival.start, location};
        }
    });
    for_each_arrival([&](size_t index, const Arrival& arrival, uint32_t location, bool is_root) {
        if (arrival.pattern == Pattern::prefix || (arrival.pattern == Pattern::all_to_one && !is_root))
            return;
        const WaitKind kind = arrival.pattern == Pattern::team ? WaitKind::omp_barrier
                              : is_finalize                    ? WaitKind::finalize
                                                               : WaitKind::collective;
        // A rank that is done early has nothing to do, even if its MPI_Finalize returns at once.
        Call call = arrival.call;
        if (is_finalize) call.end = UINT64_MAX;
        waits.add(location, call, kind, awaited[index].start, awaited[index].location);
    });
    waits.flush();
}

}  // namespace rankscope::report
