#include "tools/runs/waits.hpp"

#include <algorithm>
#include <set>

#include "writers/otf2/membership.hpp"

namespace rankscope::tools {

WaitGraph::Waiter WaitGraph::add(const otf2::Part& part, const otf2::Activity& activity, bool stuck) {
    const journal::MpiContents& mpi = part.contents.mpi;
    Thread& thread = threads_.emplace_back(Thread{part.contents.rank(), stuck, {}, {}});
    thread.peers.uncertain = activity.awaited.size() > 1;
    for (const journal::Awaited& awaited : activity.awaited) {
        if (!mpi.has_communicator(awaited.communicator)) continue;
        const journal::CommunicatorDefinition& communicator = mpi.communicators[awaited.communicator];
        const std::vector<uint64_t> peers =
            otf2::world_ranks(mpi.groups[communicator.peer_group()], part.contents.ranks());
        if (awaited.peer == journal::Awaited::everyone) {
            // Ranks in different collectives on one communicator wait for each other for ever.
            const std::string function = awaited.since != 0 ? part.contents.sites[activity.site].name : "";
            Collective& collective = collectives_[{otf2::communicator_keys(mpi)[communicator.id], function}];
            if (collective.members.empty()) collective.members = peers;
            collective.arrived.push_back(thread.rank);
            thread.collectives.push_back(&collective);
        } else if (awaited.peer == journal::Awaited::anyone) {
            thread.peers.anyone = true;
        } else if (static_cast<size_t>(awaited.peer) < peers.size()) {
            thread.peers.ranks.push_back(static_cast<uint32_t>(peers[awaited.peer]));
        }
    }
    return threads_.size() - 1;
}

WaitGraph::Targets WaitGraph::targets(Waiter waiter) const {
    Targets targets = threads_[waiter].peers;
    for (const Collective* collective : threads_[waiter].collectives) {
        if (!collective->absent) {
            std::set<uint32_t> absent(collective->members.begin(), collective->members.end());
            for (uint32_t rank : collective->arrived) absent.erase(rank);
            collective->absent.emplace(absent.begin(), absent.end());
        }
        targets.ranks.insert(targets.ranks.end(), collective->absent->begin(), collective->absent->end());
    }
    std::sort(targets.ranks.begin(), targets.ranks.end());
    targets.ranks.erase(std::unique(targets.ranks.begin(), targets.ranks.end()), targets.ranks.end());
    return targets;
}

std::vector<uint32_t> WaitGraph::cycle() const {
    std::map<uint32_t, std::vector<uint32_t>> unexplored;
    for (Waiter waiter = 0; waiter < threads_.size(); ++waiter) {
        if (!threads_[waiter].stuck) continue;
        const std::vector<uint32_t> ranks = targets(waiter).ranks;
        std::vector<uint32_t>& edges = unexplored[threads_[waiter].rank];
        edges.insert(edges.end(), ranks.rbegin(), ranks.rend());
    }

    // Depth first. A rank that has been left has no edges left, so it is not explored twice.
    for (const auto& [start, ignored] : unexplored) {
        std::vector<uint32_t> path = {start};
        std::set<uint32_t> on_path = {start};
        while (!path.empty()) {
            const auto edges = unexplored.find(path.back());
            if (edges == unexplored.end() || edges->second.empty()) {
                on_path.erase(path.back());
                path.pop_back();
                continue;
            }
            const uint32_t next = edges->second.back();
            edges->second.pop_back();
            if (!on_path.insert(next).second) return {std::find(path.begin(), path.end(), next), path.end()};
            path.push_back(next);
        }
    }
    return {};
}

}  // namespace rankscope::tools
