#pragma once

#include "writers/otf2/seal/clocks.hpp"
#include "writers/otf2/seal/mapping.hpp"
#include "writers/otf2/seal/wait_graph.hpp"

namespace rankscope::otf2 {

// Says in the anchor file whether a run that was cut short had a deadlock.
class DeadlockProperty {
public:
    // `contexts` maps the part's sites to the archive's calling contexts.
    void add(const Part& part, const Mapping& contexts, const Clocks& clocks);
    void write(OTF2_Archive* archive) const;

private:
    WaitGraph waits_;
    Mapping contexts_;  // by Waiter
    double ticks_per_second_ = 0;
};

}  // namespace rankscope::otf2
