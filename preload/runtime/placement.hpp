#pragma once

#include <sys/types.h>

#include "preload/runtime/cpu_load.hpp"
#include "preload/runtime/locations.hpp"
#include "writers/clock/clock.hpp"

namespace rankscope {

// Keeps the journal up to date on where threads run, how long they wait for a CPU, and the process's peak
// memory. Each update takes a few system calls, so they are made now and then.
class Placement {
public:
    explicit Placement(journal::JournalWriter& journal) : journal_(journal) {}

    // From now on the location stands for the calling thread.
    void bind(Location& location);
    // Does nothing if another thread has taken the location since.
    void update_own(Location& location);
    // At the call of MPI_Finalize, or else at exit. Time on and off the CPU is not counted from then on.
    void finish();
    // MPI_Init waits and competes in ways that say nothing about the program.
    void start_afresh(Location& location);

private:
    struct BoundThread {
        Location* location = nullptr;
        pid_t thread = 0;
        journal::Usage last{};  // the system thread's own figures
        uint64_t companion_ns = 0;
        std::vector<uint32_t> cpus;
    };

    // The companion's CPU time since `last`, which becomes the present figure.
    uint64_t companion_ns_since(uint64_t& last) const;
    void update(BoundThread& bound);
    void update_all();
    void update_peak_memory();

    journal::JournalWriter& journal_;
    Mutex mutex_;
    CpuLoadMeter load_;
    uint64_t companion_ns_at_start_ = 0;
    bool finished_ = false;
    std::vector<BoundThread> bound_;  // by location
};

}  // namespace rankscope
