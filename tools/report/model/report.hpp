#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <set>

#include "tools/report/model/counts.hpp"
#include "tools/report/model/event_lines.hpp"
#include "tools/report/model/files.hpp"
#include "tools/report/model/location_totals.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/samples.hpp"
#include "tools/report/model/timeline.hpp"
#include "tools/report/model/verdicts.hpp"

// The result of an analysis, from which every format is written. Times are in seconds.
namespace rankscope::report {

struct Spread {
    uint32_t threads = 0;
    double sum = 0;
    double min = 0;
    double max = 0;
    uint32_t min_location = 0;
    uint32_t max_location = 0;

    double mean() const { return threads == 0 ? 0 : sum / threads; }
    void add(double value, uint32_t location) {
        if (threads == 0 || value < min) min = value, min_location = location;
        if (threads == 0 || value > max) max = value, max_location = location;
        sum += value;
        ++threads;
    }
};

struct NamedPlace {
    std::string name;
    Place place;
    std::vector<Place> callers{};  // only those that tell this call from others at the same place

    auto operator<=>(const NamedPlace&) const = default;
};

// A region, a call site, or a stretch of computation from `at` to `to`.
struct Row {
    // Both are among the report's `row_names`.
    const NamedPlace& at;
    const NamedPlace* to = nullptr;
    Activity activity = Activity::computation;
    Role role = Role::other;
    bool awaits_all_ranks = false;
    uint64_t calls = 0;
    uint64_t bytes = 0;
    Spread time{};  // over the threads that ran it, with the calls inside it
    double exclusive = 0;
    double waiting = 0;
    double maybe_waiting = 0;  // for a partner whose side the trace does not tell
    double critical = 0;
    uint32_t call_site = none;
    // Of a stretch: the rows of the calls at its two ends, and whether it lies in a parallel region.
    uint32_t from_row = none;
    uint32_t to_row = none;
    bool in_team = false;
    bool is_body = false;  // it runs from the start of a construct to the end of the same
    // The parts of `calls` and `exclusive` from MPI_Init to MPI_Finalize.
    uint64_t calls_in_focus = 0;
    double in_focus = 0;
    double idling = 0;  // the time that other threads of the rank had no work meanwhile
    Counts counts{};    // exclusive

    // A function or construct of the program, whose own time is also that of the stretches inside it.
    bool encloses_stretches() const { return !to && activity == Activity::computation; }
    bool is_start_or_end() const { return role == Role::init || role == Role::finalize; }
};

// For each location, the report's row for each of its own.
using RowMaps = std::vector<std::vector<uint32_t>>;

struct RegionShare {
    uint32_t region;
    uint64_t calls;
    double time;
    Counts counts;
};

struct Thread {
    bool present = false;
    bool in_model = false;    // counts in the efficiencies: a master or an OpenMP worker
    bool is_sampled = false;  // with few samples lost
    uint64_t calls = 0;
    // From MPI_Init to MPI_Finalize.
    std::array<double, activities> time{};
    CpuParts cpu_parts{};   // of its computation and I/O, as far as samples tell
    double unmeasured = 0;  // part of the tracer's time
    std::array<double, wait_kinds> waits{};
    double critical = 0;
    Amount sent;
    Counts counts;
    Counts computation_counts;
    std::vector<RegionShare> regions;

    double time_in(Activity activity) const { return time[index_of(activity)]; }

    // Adds up a rank's threads, all but their regions.
    void operator+=(const Thread& other) {
        present = present || other.present;
        calls += other.calls;
        for (size_t activity = 0; activity < activities; ++activity) time[activity] += other.time[activity];
        for (size_t kind = 0; kind < wait_kinds; ++kind) waits[kind] += other.waits[kind];
        critical += other.critical;
        sent += other.sent;
        add_counts(counts, other.counts);
        add_counts(computation_counts, other.computation_counts);
    }
};

struct Factors {
    double parallel = NAN;
    double load_balance = NAN;
    double communication = NAN;
};

struct Efficiency {
    double from = 0;
    double to = 0;
    double recorded = 0;  // of the runtime, on average over the threads; costs are shares of this
    uint32_t ranks = 0;   // that were recorded
    uint32_t threads = 0;
    Factors overall;
    std::optional<Factors> mpi;  // both are there for hybrid runs only
    std::optional<Factors> openmp;
    // The factors of the communication efficiency, from replays in which MPI and I/O take no time.
    double serialisation = NAN;
    double transfer = NAN;
    double io = NAN;
    double replayed = NAN;  // the runtime that a replay without changes gives

    double runtime() const { return to - from; }
    bool io_matters() const { return io < 0.995; }
};

// The time of one rank, location, row or function.
struct Share {
    uint32_t who;
    double time;
};

inline std::vector<Share> longest_first(const std::map<uint32_t, double>& times) {
    std::vector<Share> shares;
    shares.reserve(times.size());
    for (const auto& [who, time] : times) shares.push_back({who, time});
    keep_largest(shares, &Share::time);
    return shares;
}

struct Cause {
    uint32_t location;
    uint32_t row;
    double time;
};

// One occurrence of a wait or a finding, in seconds since the start of the trace.
struct Instance {
    uint32_t location;
    double from;
    double to;

    double length() const { return to - from; }
};

inline Instance instance_of(const Definitions& definitions, uint32_t location, TimeSpan span) {
    const TimeSpan trace{definitions.begin};
    return {location, definitions.seconds(trace.overlap(0, span.begin)),
            definitions.seconds(trace.overlap(0, span.end))};
}

struct WaitState {
    WaitKind kind = WaitKind::late_sender;
    uint32_t row = 0;
    uint64_t count = 0;
    double time = 0;
    double cost = 0;              // in wall time
    std::vector<Share> ranks;     // that waited, in their order
    std::vector<Share> waiters;   // the same by location
    std::vector<Share> awaited;   // locations, the longest first
    std::vector<Cause> causes;    // the largest first
    std::vector<Share> culprits;  // the causes by location, or failing those the awaited
    std::vector<Share> code;      // the causes by row
    Instance longest{};
};

struct Finding {
    FindingKind kind{};
    std::string title;
    std::string text;
    double cost = 0;
    uint32_t row = none;
    uint32_t cause_row = none;
    uint32_t culprit = none;
    std::vector<Share> functions{};  // in which the time goes
    // Of I/O: the program's line that makes the calls, with its longest time on a thread, and their files.
    std::optional<std::pair<Place, double>> caller{};
    std::vector<Share> files{};
    std::string advice{};
    double saves = NAN;  // the wall time that following the advice would gain, if that can be predicted
    Symptom symptom = Symptom::other;
    std::optional<Instance> worst{};
    std::vector<uint32_t> wait_states{};  // all that it causes, directly or down a chain
    // Named phases, if most of it and most of its cause lie in one.
    std::string phase{};
    std::string cause_phase{};

    // No remedy takes all of the time out of a transfer, a file call or a sleep, but the prediction does.
    bool saves_at_most() const {
        return kind == FindingKind::mpi_time || kind == FindingKind::io || kind == FindingKind::blocked;
    }
};

// The passes through the program's main loop. Times count from the start of the trace.
struct TimeSteps {
    // One step, or in a long run several neighbours.
    struct Span {
        double from;
        double to;
        uint64_t count;
    };
    uint32_t row = none;  // the call that ends each step
    uint64_t count = 0;
    // How long a step typically takes at the start of the loop, at its end, and over all of it.
    double first = NAN;
    double last = NAN;
    double median = NAN;
    double set_up = 0;  // from MPI_Init to the first step
    std::vector<Span> series;
};

// A part of the run that the program has named. Its figures include the phases inside it.
struct Phase {
    std::string name;
    std::string within;  // the phase in which most of it lies, if any
    uint64_t calls = 0;
    Spread time;  // over the threads that began it; the rest also counts the workers of their teams
    std::array<double, activities> by_activity{};
    double waiting = 0;
    Factors efficiency;
    Counts counts;
    std::vector<Share> functions;  // the hottest first

    double thread_time() const { return std::accumulate(by_activity.begin(), by_activity.end(), 0.0); }
};

// A function that some stack has.
struct HotFunction {
    std::string name;
    Place place;  // some line of it
    // On a CPU, in its own code.
    uint64_t samples = 0;
    double time = 0;
    std::map<Place, double> lines{};
    std::map<uint32_t, double> rows{};
    Spread own{};        // that time, over the ranks
    Spread inclusive{};  // likewise, with all that it calls and waits for
    // If findings may name it: its costliest line with the library routines that it calls, and the routine
    // that has most of that time, if one has.
    Place blamed_line = place;
    uint32_t routine = none;

    const Place& hottest_line() const {
        return lines.empty()
                   ? place
                   : std::ranges::max_element(lines, {}, &std::pair<const Place, double>::second)->first;
    }
};

// A rank's threads that have no location.
struct OtherThreads {
    double cpu = 0;
    Counts counts;
};

struct Sampling {
    // Of one of the user's functions, with the library routines that it calls.
    struct Time {
        uint32_t location;
        uint32_t function;
        double time = 0;
        double variance = 0;
        double blocked = 0;  // of the time
    };
    double period = 0;
    uint64_t count = 0;        // on a CPU
    uint64_t in_runtimes = 0;  // of the count: in MPI, the OpenMP runtime or the tracer
    uint64_t cut = 0;          // of the count
    uint64_t lost = 0;
    std::map<uint32_t, std::vector<Time>> by_row;    // from MPI_Init to MPI_Finalize
    std::vector<StackFrame> frames;                  // each after its caller
    std::map<uint64_t, uint32_t> frame_numbers;      // by caller and site
    std::map<uint32_t, OtherThreads> other_threads;  // by rank
};

// The figures include all that is below the node.
struct TreeNode {
    std::string name;
    uint32_t parent = none;
    uint32_t depth = 0;
    uint64_t calls = 0;
    double time = 0;
    double waiting = 0;
    Counts counts{};
};

struct Link {
    uint32_t sender;
    uint32_t receiver;
    Amount amount;
};

struct LastCall {
    uint32_t rank;
    NamedPlace at;
};

struct Report {
    Definitions definitions;
    std::vector<DerivedMetric> derived;
    double wall = 0;
    uint64_t events = 0;
    bool complete = true;
    bool from_totals = false;  // if so, waits are known for the traced part at most
    std::optional<std::pair<double, double>> chosen;
    std::string only_phase;  // the named phase that the report is cut to, if any
    std::vector<uint32_t> missing_ranks;
    std::vector<LastCall> last_calls;
    std::string first_death;  // a sentence, if one rank died before the others
    std::vector<std::string> notes;
    double overhead = 0;  // on the thread that has most

    std::vector<Thread> threads;  // by location
    // A call shares its name with the stretches next to it, as there may be very many.
    std::unique_ptr<std::set<NamedPlace>> row_names = std::make_unique<std::set<NamedPlace>>();
    std::vector<Row> regions;
    std::vector<Row> rows;        // calls and stretches
    std::vector<Row> call_sites;  // the calls among the rows, whatever their callers
    std::vector<Phase> phases;    // the longest first
    std::vector<TreeNode> top_down;
    std::vector<TreeNode> bottom_up;
    std::vector<HotFunction> functions;
    Sampling sampling;
    Counts counts;
    Counts computation_counts;
    Verdicts verdicts;
    EventLines event_lines;

    Amount messages;
    MatchTotals matches;
    std::vector<Link> matrix;
    std::array<Amount, size_classes> sizes{};
    std::array<Amount, volumes> volume{};
    std::vector<File> files;

    Efficiency efficiency;
    std::array<double, wait_kinds> waits{};
    std::vector<WaitState> wait_states;  // the longest first
    double critical_length = 0;
    std::vector<Finding> findings;
    TimeSteps steps;
    Timeline timeline;

    Thread sum_of_threads_in_model() const {
        Thread sum;
        for (const Thread& thread : threads) {
            if (thread.in_model) sum += thread;
        }
        return sum;
    }
    // Of the threads in the model. Nothing without samples.
    std::optional<CpuParts> computation_parts() const {
        CpuParts parts{};
        for (const Thread& thread : threads) {
            for (size_t state = 0; state < cpu_states && thread.in_model; ++state)
                parts[state] += thread.cpu_parts[state];
        }
        return parts != CpuParts{} ? std::optional(parts) : std::nullopt;
    }
    bool knows_waits() const { return definitions.mode != Definitions::Mode::profile; }
};

}  // namespace rankscope::report
