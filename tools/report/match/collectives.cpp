#include "tools/report/match/dependency_writer.hpp"
#include "tools/report/match/match.hpp"
#include "tools/report/scan/wait_writer.hpp"
#include "tools/report/storage/cursor.hpp"

namespace rankscope::report {
namespace {

struct Operation {
    // Of the member that the others had to wait for.
    Ticks start = 0;
    uint32_t location = none;
    uint32_t arrivals = 0;  // whose start is known
    // The root of a reduction or a gather.
    uint32_t gatherer = none;
    uint64_t gathering_step = 0;
};

// Numbers come in runs, between which there may be gaps of any length.
class OperationsByNumber {
public:
    Operation& operator[](uint64_t number) {
        if (page_ == nullptr || number / page_size != page_number_) [[unlikely]]
            page_ = &pages_[page_number_ = number / page_size];
        return (*page_)[number % page_size];
    }

private:
    static constexpr size_t page_size = 256;
    std::map<uint64_t, std::array<Operation, page_size>> pages_;
    std::array<Operation, page_size>* page_ = nullptr;
    uint64_t page_number_ = 0;
};

struct Member {
    uint32_t rank;
    std::span<const Chunk> chunks;
    size_t position = 0;            // in the communicator
    KeyMap<Ticks> open_requests{};  // read at the first need
};

// In the communicator's own order, which a prefix operation follows.
std::vector<Member> members_of(const Definitions& definitions, const Tables& tables, uint64_t key) {
    const Membership& membership = *definitions.communicators[key >> 32];
    std::vector<Member> members;
    for (auto rest = tables.arrivals.chunks(key); !rest.empty();) {
        const auto chunks = take_member(definitions, membership.of_threads, rest);
        members.push_back({definitions.locations[chunks[0].origin].rank, chunks});
    }
    if (membership.of_threads) return members;
    KeyMap<size_t> positions;
    for (const uint32_t rank : membership.members) positions.try_emplace(rank, positions.size());
    for (Member& member : members)
        member.position = positions.try_emplace(member.rank, positions.size()).first->second;
    std::ranges::sort(members, {}, &Member::position);
    return members;
}

std::optional<Ticks> start_of(const Tables& tables, uint64_t key, Member& member, const Arrival& arrival) {
    if (arrival.number == unknown_number) return std::nullopt;
    if (arrival.is_posted_elsewhere == 0) [[likely]]
        return arrival.start;
    if (!is_numbered(key)) return std::nullopt;
    if (member.open_requests.empty()) member.open_requests = open_requests(tables, member.rank);
    const auto found = member.open_requests.find(arrival.start);
    return found != member.open_requests.end() ? std::optional(found->second) : std::nullopt;
}

}  // namespace

// Arrivals with the same number belong to one operation. Without numbers, the nth of each member do. A first
// pass finds whom it had to wait for. That is unknown if the trace lacks any member that could be the one.
void match_collectives(const Plan& plan, Tables& tables, uint64_t key, uint64_t first, uint64_t count) {
    std::vector<Member> members = members_of(plan.definitions, tables, key);
    const Membership& membership = *plan.definitions.communicators[key >> 32];
    const bool is_finalize = key >> 32 == plan.definitions.all_ranks;
    const size_t size =
        is_finalize ? plan.definitions.ranks : membership.members.size() + membership.other_side.size();
    if (std::max(size, members.size()) < 2) return;
    OperationsByNumber operations;
    const auto for_each_arrival = [&](auto&& visit) {
        for (Member& member : members) {
            Cursor<Arrival> cursor(tables.arrivals, member.chunks, first);
            for (size_t index = 0; index < count && cursor.get() != nullptr; ++index, cursor.advance()) {
                const Arrival& arrival = *cursor.get();
                visit(operations[is_numbered(key) ? arrival.number : index], arrival, cursor.location(),
                      member);
            }
        }
    };

    WaitWriter waits(tables, plan.chunk_records);
    DependencyWriter dependencies(plan, tables);
    for_each_arrival([&](Operation& operation, const Arrival& arrival, uint32_t location, Member& member) {
        if (arrival.pattern == Pattern::prefix && operation.arrivals < member.position) {
            waits.add_unknown(location, arrival.call);
        } else if (arrival.pattern == Pattern::prefix) {
            waits.add(location, arrival.call, WaitKind::collective, operation.start, operation.location);
            if (operation.location != none)
                dependencies.add(location, arrival.call, Dependency::sender, operation.start,
                                 operation.location);
        } else if (arrival.pattern == Pattern::all_to_one && member.rank == arrival.root) {
            operation.gatherer = location;
            operation.gathering_step = arrival.call.step;
        }
        const std::optional<Ticks> start = start_of(tables, key, member, arrival);
        if (!start) return;
        ++operation.arrivals;
        if (arrival.pattern == Pattern::one_to_all ? member.rank == arrival.root : *start > operation.start) {
            operation.start = *start;
            operation.location = location;
        }
    });
    for_each_arrival([&](const Operation& operation, const Arrival& arrival, uint32_t location,
                         const Member& member) {
        if (arrival.pattern == Pattern::prefix) return;
        if (arrival.pattern == Pattern::team)
            return waits.add(location, arrival.call, WaitKind::omp_barrier, operation.start,
                             operation.location);
        // A rank that only sends may still be held up by one that is not in the trace.
        const bool is_root = member.rank == arrival.root;
        const bool knows_its_root =
            arrival.pattern == Pattern::one_to_all && !is_root && operation.location != none;
        if (operation.arrivals < size && !knows_its_root) return waits.add_unknown(location, arrival.call);
        // A collective access to a file need not wait for all.
        if (arrival.pattern == Pattern::file && operation.start > arrival.call.end) return;
        if (arrival.pattern == Pattern::all_to_one) {
            if (operation.gatherer != none && !is_root && arrival.is_posted_elsewhere == 0) {
                dependencies.add(operation.gatherer, {.step = operation.gathering_step}, Dependency::sender,
                                 arrival.start, location);
            }
            if (!is_root) return;
        } else if (arrival.pattern != Pattern::one_to_all && !is_non_blocking(key) &&
                   !membership.of_threads) {
            if (!is_finalize)
                dependencies.add(location, arrival.call, Dependency::all, operation.start, key >> 32);
        } else if (operation.location != none && operation.location != location) {
            dependencies.add(location, arrival.call, Dependency::sender, operation.start, operation.location);
        }
        // A rank that is done early has nothing to do, even if its MPI_Finalize returns at once.
        Call call = arrival.call;
        if (is_finalize) call.end = UINT64_MAX;
        waits.add(location, call, is_finalize ? WaitKind::finalize : WaitKind::collective, operation.start,
                  operation.location);
    });
    waits.flush();
    dependencies.flush();
}

}  // namespace rankscope::report
