#pragma once

#include "writers/sources/mpi/mpi_totals.hpp"
#include "writers/walk/walker.hpp"

namespace rankscope::totals {

// Each source of events that has sums of its own is a base of this.
struct TotalsSink : Accumulator, IoTotals, MpiTotals {
    TotalsSink(Scope scope, PeerGroup peer_group, State state = {})
        : Accumulator(scope, std::move(state)),
          IoTotals(static_cast<Accumulator&>(*this)),
          MpiTotals(*this, *this, std::move(peer_group)) {}

    using Accumulator::take;
    using IoTotals::take;
    using MpiTotals::take;
};

// Takes one location's records, and gives their totals.
struct TotalsWalker : walk::Walker<TotalsSink> {
    using Walker::Walker;

    State finish(uint64_t time) {
        const bool as_worker = !position().open.empty() && position().open[0].kind == walk::Frame::as_worker;
        if (state().first != 0) {
            leave_joined_team(time);
            leave_all(time);
            end_at(time, as_worker);
        }
        return std::move(state());
    }
};

}  // namespace rankscope::totals
