#include "writers/otf2/seal/wait_graph.hpp"

#include <algorithm>

#include "writers/otf2/common/membership.hpp"

namespace rankscope::otf2 {
namespace {

using journal::Awaited;

constexpr int64_t any = -1;    // a peer or a tag that is a wildcard, or is not known
constexpr int64_t every = -2;  // in a key that sums up all ranks, or all tags

// A blocking call's size and tag are recorded only once it has returned.
constexpr double most_seconds_of_unknown_size = 30;
constexpr double fewest_bytes_per_second = 1e6;

bool is_barrier_of_threads(const journal::SiteDefinition& site) {
    return site.paradigm == OTF2_PARADIGM_OPENMP &&
           (site.role == OTF2_REGION_ROLE_BARRIER || site.role == OTF2_REGION_ROLE_IMPLICIT_BARRIER);
}

}  // namespace

// Puts one process's operations into the terms that all share.
class WaitGraph::Builder {
public:
    Builder(WaitGraph& graph, const Part& part)
        : graph_(graph),
          part_(part),
          mpi_(part.contents.mpi),
          rank_(part.contents.rank()),
          keys_(communicator_keys(mpi_)) {}

    std::vector<Operation> requests() {
        std::vector<Operation> requests;
        for (const OpenRequest& request : part_.open_requests) {
            const double seconds =
                request.is_send ? static_cast<double>(request.bytes) / fewest_bytes_per_second : HUGE_VAL;
            add(requests, {0, request.communicator, request.peer}, "", request.is_send, request.tag, seconds);
        }
        return requests;
    }

    Thread thread(uint32_t location, double since) {
        const LastState& last_state = part_.locations[location].last_state;
        const bool is_idle =
            last_state.kind == LastState::idle || (last_state.kind == LastState::unknown && location > 0);
        Thread thread{rank_, is_idle ? Thread::idle : Thread::busy, since, "", {}, false};
        if (last_state.kind != LastState::inside && last_state.kind != LastState::after) return thread;

        const journal::SiteDefinition& site = part_.contents.sites.at(last_state.site);
        const std::string& call = thread.call = site.name;
        const bool is_inside = last_state.kind == LastState::inside;
        thread.awaits_requests = call.starts_with("MPI_Test") || call == "MPI_Request_get_status" ||
                                 (call.starts_with("MPI_Wait") && is_inside);
        const bool polls =
            !call.starts_with("MPI_Wait") && (thread.awaits_requests || call.starts_with("MPI_I"));
        // A part of an earlier release has only the requests' peers, among those that are awaited.
        thread.awaits_requests = thread.awaits_requests && !part_.open_requests.empty();
        if (!thread.awaits_requests) {
            for (const Awaited& awaited : last_state.awaited) add_awaited(thread, awaited);
        }

        if (!thread.operations.empty() && thread.operations[0].collective != nullptr) {
            thread.operations[0].collective->lets_members_leave =
                site.role == OTF2_REGION_ROLE_COLL_ONE2ALL || site.role == OTF2_REGION_ROLE_COLL_ALL2ONE ||
                site.role == OTF2_REGION_ROLE_COLL_OTHER;
        }

        if (is_inside && is_barrier_of_threads(site)) thread.state = Thread::idle;
        if (is_inside && !graph_.operations(thread).empty())
            thread.state = polls ? Thread::polling : Thread::blocked;
        return thread;
    }

private:
    void add_awaited(Thread& thread, Awaited awaited) {
        const bool exchanges = thread.call.starts_with("MPI_Sendrecv");
        const bool is_send = !exchanges && (thread.call.starts_with("MPI_Send") ||
                                            thread.call.find("send") != std::string::npos);
        // MPI_PROC_NULL is negative too.
        if (exchanges && awaited.peer < 0) awaited.peer = Awaited::anyone;
        add(thread.operations, awaited, awaited.since != 0 ? thread.call : "", is_send, any,
            most_seconds_of_unknown_size);
        // Of an exchange, only the source is recorded.
        if (exchanges) {
            add(thread.operations, {0, awaited.communicator, Awaited::anyone}, "", true, any,
                most_seconds_of_unknown_size);
        }
    }

    void add(std::vector<Operation>& operations, Awaited awaited, const std::string& call, bool is_send,
             int64_t tag, double most_seconds) {
        if (!mpi_.has_communicator(awaited.communicator)) return;
        const journal::CommunicatorDefinition& communicator = mpi_.communicators[awaited.communicator];
        const uint64_t key = keys_[communicator.id];
        Operation operation{key, &members(communicator), nullptr,     is_send,
                            any, std::max(tag, any),     most_seconds};
        if (awaited.peer == Awaited::everyone) {
            // Ranks in different collectives on one communicator wait for each other for ever.
            Collective& collective = graph_.collectives_[{key, call}];
            collective.members = operation.members;
            collective.arrived.insert(rank_);
            operation.collective = &collective;
            return operations.push_back(operation);
        }
        if (awaited.peer != Awaited::anyone) {
            const auto peer = world_rank(mpi_.groups[communicator.peer_group()], awaited.peer);
            if (!peer || *peer >= part_.contents.ranks()) return;
            operation.peer = *peer;
        }
        for (const int64_t rank : {int64_t{rank_}, every}) {
            for (const int64_t own_tag : {operation.tag, every}) {
                double& most = graph_.messages_[{key, is_send, rank, operation.peer, own_tag}];
                most = std::max(most, most_seconds);
            }
        }
        operations.push_back(operation);
    }

    // Of both sides, if it is an intercommunicator.
    const Ranks& members(const journal::CommunicatorDefinition& communicator) {
        Ranks& members = graph_.members_[keys_[communicator.id]];
        if (!members.empty()) return members;
        for (const uint32_t group : std::set{communicator.group, communicator.peer_group()}) {
            const std::vector<uint64_t> ranks = world_ranks(mpi_.groups[group], part_.contents.ranks());
            members.insert(members.end(), ranks.begin(), ranks.end());
        }
        return members;
    }

    WaitGraph& graph_;
    const Part& part_;
    const journal::MpiContents& mpi_;
    uint32_t rank_;
    std::vector<uint64_t> keys_;
};

WaitGraph::Waiter WaitGraph::add(const Part& part, const std::function<double(uint64_t)>& seconds) {
    const Waiter first = threads_.size();
    ranks_.resize(std::max<size_t>(ranks_.size(), part.contents.ranks()));
    Rank& rank = ranks_[part.contents.rank()];
    rank.has_finalized = !part.cut_short;
    if (!part.cut_short) return first;

    Builder builder(*this, part);
    rank.requests = builder.requests();
    for (uint32_t location = 0; location < part.locations.size(); ++location) {
        const LastState& last_state = part.locations[location].last_state;
        rank.threads.push_back(threads_.size());
        threads_.push_back(builder.thread(
            location, seconds(last_state.kind != LastState::unknown ? last_state.since : part.end)));
        rank.has_finalized = rank.has_finalized || threads_.back().call == "MPI_Finalize";
    }
    if (!rank.has_finalized) first_death_ = std::min(first_death_, seconds(part.end_of_totals));
    return first;
}

// Wait and Test name no peer, so the rank's open requests must speak for them.
const std::vector<WaitGraph::Operation>& WaitGraph::operations(const Thread& thread) const {
    return thread.awaits_requests ? ranks_[thread.rank].requests : thread.operations;
}

// For an operation without a peer: the ranks that it may be waiting for.
const WaitGraph::Ranks& WaitGraph::candidates(const Operation& operation) {
    const Collective* collective = operation.collective;
    if (collective == nullptr) return *operation.members;
    if (!collective->absent) {
        std::ranges::copy_if(*collective->members, std::back_inserter(collective->absent.emplace()),
                             [&](uint32_t rank) { return !collective->arrived.contains(rank); });
    }
    return *collective->absent;
}

WaitGraph::Targets WaitGraph::targets(Waiter waiter) const {
    const Thread& thread = threads_[waiter];
    Targets targets;
    std::set<uint32_t> ranks;
    std::set<std::pair<uint64_t, int64_t>> partners;
    for (const Operation& operation : operations(thread)) {
        if (operation.collective != nullptr) {
            ranks.insert(candidates(operation).begin(), candidates(operation).end());
        } else if (operation.peer != any) {
            ranks.insert(static_cast<uint32_t>(operation.peer));
        } else if (operation.is_send) {
            continue;
        } else {
            targets.anyone = true;
        }
        partners.emplace(operation.communicator, operation.peer);
    }
    targets.ranks.assign(ranks.begin(), ranks.end());
    targets.uncertain = partners.size() > 1;
    return targets;
}

// How long the operation may take if its other half has begun too. Nothing if that has not.
std::optional<double> WaitGraph::transfer_seconds(uint32_t rank, const Operation& operation) const {
    if (operation.collective != nullptr)
        return operation.collective->lets_members_leave || candidates(operation).empty()
                   ? std::optional(most_seconds_of_unknown_size)
                   : std::nullopt;
    std::optional<double> most;
    for (const int64_t their_peer : {int64_t{rank}, any}) {
        for (const int64_t tag : {operation.tag != any ? operation.tag : every, any}) {
            const auto found =
                messages_.find({operation.communicator, !operation.is_send,
                                operation.peer != any ? operation.peer : every, their_peer, tag});
            // Only the sender knows the size.
            if (found != messages_.end())
                most = std::max(most.value_or(0), operation.is_send ? operation.most_seconds : found->second);
        }
    }
    return most;
}

// Whether nothing but another rank's next step could end the thread's call.
bool WaitGraph::is_held_up(const Thread& thread, double moment, bool surely) const {
    bool lacks_partner = false;
    bool has_target = false;
    for (const Operation& operation : operations(thread)) {
        const std::optional<double> transfer = transfer_seconds(thread.rank, operation);
        if (transfer && moment - thread.since < *transfer) return false;
        lacks_partner = lacks_partner || (!transfer && (operation.peer != any || !operation.is_send));
        has_target = has_target || operation.peer != any || !candidates(operation).empty();
    }
    // A loop of polls may have a way out of its own.
    return has_target && (!surely || (lacks_partner && thread.state == Thread::blocked));
}

bool WaitGraph::is_held_up(const Rank& rank, double moment, bool surely) const {
    bool waits = false;
    bool listens = false;
    bool is_busy = false;
    for (const Waiter waiter : rank.threads) {
        const Thread& thread = threads_[waiter];
        if (thread.state == Thread::idle) continue;
        if (moment - thread.since < least_seconds) return false;
        if (thread.state == Thread::busy) {
            is_busy = true;
            continue;
        }
        if (!is_held_up(thread, moment, surely)) return false;
        waits = true;
        listens = listens || std::ranges::any_of(operations(thread), [](const Operation& operation) {
                      return operation.collective == nullptr && operation.peer == any;
                  });
    }
    // A busy thread may yet send. A thread that waits for any rank beside it is most likely meant to.
    return waits && !(is_busy && (surely || listens));
}

// Those that are held up, and whose every possible helper is too. Which of its requests a call waits for is
// not recorded, and a rank that is absent from a collective may have left it, so one free rank frees all.
std::vector<bool> WaitGraph::stuck_ranks(double moment, bool surely) const {
    std::vector<bool> stuck;
    stuck.reserve(ranks_.size());
    for (const Rank& rank : ranks_) stuck.push_back(rank.has_finalized || is_held_up(rank, moment, surely));

    std::map<const Ranks*, bool> all_stuck;
    const auto can_end = [&](const Operation& operation) {
        if (operation.peer != any) return !stuck[operation.peer];
        const auto [entry, added] = all_stuck.try_emplace(&candidates(operation));
        if (added)
            entry->second = std::ranges::all_of(*entry->first, [&](uint32_t rank) { return stuck[rank]; });
        return !entry->second;
    };
    const auto can_go_on = [&](Waiter waiter) {
        return threads_[waiter].state >= Thread::blocked &&
               std::ranges::any_of(operations(threads_[waiter]), can_end);
    };
    // Up and down in turn, so that a pipeline takes few rounds whichever way it runs.
    for (bool changed = true, upwards = true; std::exchange(changed, false); upwards = !upwards) {
        all_stuck.clear();
        for (size_t step = 0; step < ranks_.size(); ++step) {
            const size_t rank = upwards ? step : ranks_.size() - 1 - step;
            if (stuck[rank] && !ranks_[rank].has_finalized &&
                std::ranges::any_of(ranks_[rank].threads, can_go_on)) {
                stuck[rank] = false;
                changed = true;
            }
        }
    }
    return stuck;
}

uint32_t WaitGraph::likeliest_target(const Thread& thread) const {
    // An open send may be long done.
    const Operation& operation =
        *std::ranges::min_element(operations(thread), {}, [&](const Operation& each) {
            const bool has_none = each.peer == any && candidates(each).empty();
            const bool is_wildcard = each.peer == any && each.collective == nullptr;
            return std::tuple(has_none, is_wildcard, transfer_seconds(thread.rank, each).has_value(),
                              each.is_send);
        });
    if (operation.peer != any) return static_cast<uint32_t>(operation.peer);
    return *std::ranges::min_element(candidates(operation), {}, [&](uint32_t rank) {
        return std::tuple(rank == thread.rank, ranks_[rank].has_finalized);
    });
}

std::optional<WaitGraph::Deadlock> WaitGraph::deadlock_at(double moment) const {
    Deadlock deadlock;
    for (const bool surely : {true, false}) {
        deadlock.is_certain = surely;
        const std::vector<bool> stuck = stuck_ranks(moment, surely);
        for (uint32_t rank = 0; rank < stuck.size(); ++rank) {
            if (stuck[rank] && !ranks_[rank].has_finalized) deadlock.others.push_back(rank);
        }
        if (!deadlock.others.empty()) break;
    }
    if (deadlock.others.empty()) return std::nullopt;

    std::vector<Step>& steps = deadlock.steps;
    std::map<uint32_t, ptrdiff_t> places;
    uint32_t rank = deadlock.others.front();
    while (!ranks_[rank].has_finalized && places.emplace(rank, std::ssize(steps)).second) {
        const Waiter waiter = *std::ranges::find_if(
            ranks_[rank].threads, [&](Waiter each) { return threads_[each].state >= Thread::blocked; });
        steps.push_back({waiter, rank, threads_[waiter].call});
        rank = likeliest_target(threads_[waiter]);
    }
    if (ranks_[rank].has_finalized) deadlock.finalized = rank;
    steps.erase(steps.begin(), deadlock.finalized ? steps.end() - 1 : steps.begin() + places[rank]);
    std::rotate(steps.begin(), std::ranges::min_element(steps, {}, &Step::rank), steps.end());

    deadlock.seconds = HUGE_VAL;
    for (const Step& step : steps) {
        deadlock.seconds = std::min(deadlock.seconds, moment - threads_[step.waiter].since);
        deadlock.others.erase(std::ranges::lower_bound(deadlock.others, step.rank));
    }
    return deadlock;
}

}  // namespace rankscope::otf2
