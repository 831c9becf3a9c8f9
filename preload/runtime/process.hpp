#pragma once

#include "preload/counters/counter_set.hpp"
#include "preload/runtime/budget.hpp"
#include "preload/runtime/companion.hpp"
#include "preload/runtime/launch.hpp"
#include "preload/runtime/locations.hpp"
#include "preload/runtime/placement.hpp"
#include "preload/runtime/sites.hpp"
#include "writers/clock/clock.hpp"

namespace rankscope {

// What the threads of a traced process share. It is never destroyed.
class Process {
public:
    enum class Cause { mpi, openmp };
    // Starts tracing, at MPI_Init or the first OpenMP construct. Null if that cannot be done.
    static Process* start(Cause cause = Cause::openmp) noexcept;
    // Null before the start, after the exit, and in a forked child.
    static Process* running() noexcept;

    // False in a child of vfork or clone, which has not been through the fork handlers.
    bool is_caller() const;

    const Clock& clock() const { return clock_; }
    const counters::CounterSet& counters() const { return counters_; }
    const Launch& launch() const { return launch_; }
    journal::JournalWriter& journal() { return journal_; }
    Companion& companion() { return companion_; }
    Budget& budget() { return budget_; }
    Placement& placement() { return placement_; }
    Modules& modules() { return modules_; }
    Sites& sites() { return sites_; }
    Locations& locations() { return locations_; }

    // The id of the CounterSelection with these members.
    uint32_t selection(const std::vector<uint32_t>& members);

    // True for one thread of each host, if there are events to count for the whole node.
    bool claim_node_counters();
    // The run is then an MPI job, and leaves out programs that do not start MPI. A process that dies inside
    // MPI_Init is a rank all the same, so at first the launcher's numbers must do.
    void begin_mpi_init();
    void define_rank(const journal::MpiStarted& started);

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
    void prepare_for_exit() { companion_.announce_end(); }

private:
    explicit Process(Cause cause);
    messages::Start first_message();
    void announce();
    void on_journal_stop(journal::Stop reason, int error) noexcept;
    void at_exit(int status) noexcept;
    void in_forked_child() noexcept;

    Clock clock_;
    counters::CounterSet counters_;
    Launch launch_;
    pid_t pid_;
    Cause cause_;
    bool has_companion_ = false;  // the journal begins before it
    std::string journal_directory_problem_;
    journal::LocalJournal local_;
    Budget budget_;
    journal::JournalWriter journal_;
    Companion companion_;
    Modules modules_;
    Sites sites_{journal_, modules_};
    Locations locations_{journal_};
    Placement placement_{journal_};

    Mutex mutex_;
    std::map<std::vector<uint32_t>, uint32_t> selections_;
    std::set<std::string> notes_;
    std::atomic<bool> has_asked_for_node_counters_ = false;
};

}  // namespace rankscope
