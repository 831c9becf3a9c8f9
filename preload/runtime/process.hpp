#pragma once

#include "preload/clock/clock.hpp"
#include "preload/counters/counter_set.hpp"
#include "preload/runtime/budget.hpp"
#include "preload/runtime/converter_process.hpp"
#include "preload/runtime/journal_path.hpp"
#include "preload/runtime/launch.hpp"
#include "preload/runtime/locations.hpp"
#include "preload/runtime/placement.hpp"
#include "preload/runtime/sites.hpp"
#include "writers/run/run_claim.hpp"

namespace rankscope {

// What the threads of a traced process share. It is never destroyed.
class Process {
public:
    // Starts tracing, at MPI_Init or the first OpenMP construct. Null if that cannot be done.
    enum class Cause { openmp, mpi };
    static Process* start(Cause cause = Cause::openmp) noexcept;
    // Null before the start, after the exit, and in a forked child.
    static Process* running() noexcept;

    const Clock& clock() const { return clock_; }
    const counters::CounterSet& counters() const { return counters_; }
    const Launch& launch() const { return launch_; }
    const journal::RunDirectory& directory() const { return run_.directory; }
    journal::JournalWriter& journal() { return journal_; }
    Budget& budget() { return budget_; }
    Placement& placement() { return placement_; }
    Modules& modules() { return modules_; }
    Sites& sites() { return sites_; }
    Locations& locations() { return locations_; }

    // The id of the CounterSelection with these members.
    uint32_t selection(const std::vector<uint32_t>& members);

    // True for one thread of each host, if there are events to count for the whole node.
    bool claim_node_counters() const;

    // Tells the user, once per job.
    void warn(const std::string& text);
    // Tells whoever reads the archive. False if that has been done.
    bool note_quietly(const std::string& text);
    // Tells both.
    void note(const std::string& text) {
        if (note_quietly(text)) warn(text);
    }

    // When the tracer's own work has thrown, or been abandoned.
    void stop_recording() noexcept;

    // From here on the archive gets written even if the process ends without running its exit handlers.
    void prepare_for_exit();

private:
    explicit Process(Cause cause);
    void announce();
    void on_journal_stop(const journal::ProcessHeader& header) noexcept;
    void at_exit(int status) noexcept;
    void in_forked_child() noexcept;

    Clock clock_;
    counters::CounterSet counters_;
    Launch launch_;
    pid_t pid_;
    journal::RunClaim run_;
    std::filesystem::path stem_;
    JournalPath journal_path_;
    Budget budget_;
    journal::JournalWriter journal_;
    Modules modules_{journal_, run_.directory.journals(), launch_.ranks};
    Sites sites_{journal_, modules_};
    Locations locations_{journal_};
    Placement placement_{journal_};

    Mutex mutex_;
    std::map<std::vector<uint32_t>, uint32_t> selections_;
    std::set<std::string> notes_;
    Mutex converter_mutex_;
    std::optional<ConverterProcess> converter_;
};

}  // namespace rankscope
