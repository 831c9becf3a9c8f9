#include "pmpi/topology.hpp"

#include "pmpi/world.hpp"

namespace rankscope::mpi::topology {
namespace {

// As groups, without the rank itself and without repeats.
void define_neighbours(journal::JournalWriter& journal, MPI_Comm comm, Neighbourhood& neighbourhood) {
    const Degrees degrees = degrees_of(comm);
    int own = 0;
    library.Comm_rank(comm, &own);
    // An MPI may refuse the null pointer of an empty list.
    const size_t room = std::max(degrees.sources, degrees.destinations) + 1;
    std::vector<int> sources(room, MPI_PROC_NULL);
    std::vector<int> destinations = sources;
    if (degrees.topology == MPI_DIST_GRAPH) {
        std::vector<int> weights(room);
        library.Dist_graph_neighbors(comm, degrees.sources, sources.data(), weights.data(),
                                     degrees.destinations, destinations.data(), weights.data());
    } else {
        if (degrees.topology == MPI_GRAPH)
            library.Graph_neighbors(comm, own, degrees.sources, sources.data());
        for (int index = 0; degrees.topology == MPI_CART && index < degrees.sources; index += 2)
            library.Cart_shift(comm, index / 2, 1, &sources[index], &sources[index + 1]);
        destinations = sources;
    }

    const std::vector<int> members = world::ranks_of(comm, library.Comm_group);
    if (members.empty()) return;
    const auto define = [&](std::vector<int>& ranks) {
        std::erase_if(ranks, [&](int rank) { return rank == MPI_PROC_NULL || rank == own; });
        for (int& rank : ranks) rank = members[rank];
        std::ranges::sort(ranks);
        ranks.erase(std::unique(ranks.begin(), ranks.end()), ranks.end());
        return communicators::add_group(journal, ranks);
    };
    neighbourhood.sources = define(sources);
    neighbourhood.destinations = define(destinations);
    neighbourhood.has_groups = true;
}

}  // namespace

Degrees degrees_of(MPI_Comm comm) {
    Degrees degrees;
    library.Topo_test(comm, &degrees.topology);
    if (degrees.topology == MPI_CART) {
        library.Cartdim_get(comm, &degrees.sources);
        degrees.destinations = degrees.sources *= 2;
    } else if (degrees.topology == MPI_GRAPH) {
        int rank = 0;
        library.Comm_rank(comm, &rank);
        library.Graph_neighbors_count(comm, rank, &degrees.sources);
        degrees.destinations = degrees.sources;
    } else if (degrees.topology == MPI_DIST_GRAPH) {
        int weighted = 0;
        library.Dist_graph_neighbors_count(comm, &degrees.sources, &degrees.destinations, &weighted);
    }
    return degrees;
}

void record_neighbours(Call& call, MPI_Comm comm) {
    const Communicator& communicator = communicators::find(comm);
    if (!communicator.is_known()) return;
    Neighbourhood& known = communicator.neighbourhood;
    const uint64_t number = known.collectives++;
    if (!call.has_entered()) return;
    if (!known.has_groups) {
        call.define([&](journal::JournalWriter& journal) {
            define_neighbours(journal, comm, known);
            return known.sources;
        });
    }
    if (known.has_groups)
        call.record(journal::NeighboursMet{communicator.id, number, known.sources, known.destinations});
}

}  // namespace rankscope::mpi::topology
