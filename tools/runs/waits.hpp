#pragma once

#include <map>
#include <vector>

#include "writers/otf2/part.hpp"

namespace rankscope::tools {

// Who waits for whom, in a run that has stopped moving.
class WaitGraph {
public:
    struct Targets {
        std::vector<uint32_t> ranks;  // ascending
        bool anyone = false;
        bool uncertain =
            false;  // they are the peers of several open requests, not all of which it need be waiting for
        auto operator<=>(const Targets&) const = default;
    };

    // A thread's place in the graph.
    using Waiter = size_t;

    // A thread that is not `stuck` is only passing through its call, and is in no cycle.
    Waiter add(const otf2::Part& part, const otf2::Activity& activity, bool stuck);

    // These two are for when all threads have been added.
    Targets targets(Waiter waiter) const;
    // Each rank waits for the next, and the last for the first. Empty if there is no cycle.
    std::vector<uint32_t> cycle() const;

private:
    struct Collective {
        std::vector<uint64_t> members;
        std::vector<uint32_t> arrived;
        mutable std::optional<std::vector<uint32_t>> absent;
    };
    struct Thread {
        uint32_t rank;
        bool stuck;
        Targets peers;
        std::vector<const Collective*> collectives;
    };

    std::map<std::pair<uint64_t, std::string>, Collective> collectives_;  // by communicator and function
    std::vector<Thread> threads_;
};

}  // namespace rankscope::tools
