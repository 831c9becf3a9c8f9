#pragma once

#include <tsl/robin_map.h>

#include <cmath>
#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

#include "tools/report/model/hidden_counters.hpp"
#include "tools/report/model/kinds.hpp"
#include "writers/totals/totals_file.hpp"

namespace rankscope::report {

using Ticks = uint64_t;
using totals::none;

inline double ratio(uint64_t part, uint64_t whole) {
    return static_cast<double>(part) / static_cast<double>(std::max<uint64_t>(whole, 1));
}

struct TimeSpan {
    Ticks begin = 0;
    Ticks end = UINT64_MAX;

    Ticks clamp(Ticks time) const { return std::min(std::max(time, begin), end); }
    bool holds(Ticks time) const { return time >= begin && time <= end; }
    Ticks overlap(Ticks from, Ticks to) const { return clamp(to) - clamp(from); }
    Ticks length() const { return end - begin; }
};

// A fault in the archive itself, as opposed to one of this machine.
class Damage : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

// What a thread's time is spent on. Only computation is useful.
enum class Activity : uint8_t { computation, mpi, openmp, idle, tracer, io };
inline constexpr size_t activities = 6;
inline constexpr const char* activity_names[activities] = {"computation", "mpi",    "openmp",
                                                           "idle",        "tracer", "io"};

// What a region means to the analysis.
enum class Role : uint8_t {
    other,
    init,
    finalize,
    poll,      // a probe or a test
    blocking,  // it may wait for another rank
    team_barrier,
    phase,  // that the program has named
    ordered_block,
    taskwait,
    synthetic,   // made up by the report, for time outside all calls
    for_viewers  // written for other tools, and skipped here
};

inline Role start_or_end_role(std::string_view call) {
    if (call == "MPI_Init" || call == "MPI_Init_thread" || call == "MPI_Session_init") return Role::init;
    return call == "MPI_Finalize" || call == "MPI_Session_finalize" ? Role::finalize : Role::other;
}

struct Place {
    std::string file;
    uint32_t line = 0;
    std::string function;
    std::string address;  // module+0xoffset, kept only where there is no line

    auto operator<=>(const Place&) const = default;
    bool is_in_system_header() const;
};

struct Region {
    std::string name;
    Place place;
    Activity activity = Activity::computation;
    Role role = Role::other;
    bool awaits_all_ranks = false;  // of its communicator
};

struct Site {
    Place place;
    uint32_t caller = none;
    uint32_t region = none;  // the function, if this is a calling context
    uint32_t module = none;  // its name's id
    bool is_in_library = false;
};

struct CodeAddress {
    std::string module;
    std::string build_id;
    uint64_t offset = 0;
};

// Empty or NaN where the archive does not tell. Times are in seconds.
struct Placement {
    std::string cpus;
    std::string numa_nodes;
    double on_cpu = NAN;
    double off_cpu = NAN;
    double waiting_for_cpu = NAN;
    // The rest are the rank's.
    double peak_memory = NAN;     // in bytes; only the master has it
    double process_on_cpu = NAN;  // with the threads that are not traced
    double cpus_busy = NAN;       // summed over its CPUs, whoever used them
    double throttled = 0;         // by a cgroup's quota
};

// OTF2's word for a thread of the traced program.
struct Location {
    uint64_t id = 0;
    uint64_t events = 0;
    uint32_t rank = 0;
    uint32_t thread = 0;
    std::string host;
    std::string last_call;
    Placement placement{};
};

// Who belongs to a communicator.
struct Membership {
    // World ranks, or locations for a team of threads. Empty for MPI_COMM_SELF and its like.
    std::vector<uint32_t> members;
    std::vector<uint32_t> other_side;  // of an intercommunicator
    bool of_threads = false;
    bool ranks_are_global = false;
};

struct Counter {
    std::string name;
    std::string unit;
    std::string status = "counted";
    std::string reason;
    uint32_t column = none;  // among the counters that the archive has values for
    // Only rankscope's own archives tell these.
    std::string event{};  // its name in the config, which the parts of several sockets share
    bool node_wide = false;
    std::string explanation{};
    std::string entry{};  // its whole definition, as JSON
};

// Null if none has that name.
const Counter* find_counter(const std::vector<Counter>& counters, const std::string& name);

struct MetricMember {
    uint32_t column = none;
    bool running_total = true;    // or else the count since the previous reading
    bool starts_at_zero = false;  // its first value may come late, and then is no baseline
    bool is_hidden = false;       // it only serves to scale others
};

// Turns an archive's ids of one kind into indices. Most tracers count from 0, but none has to.
class IdMap {
public:
    explicit IdMap(const char* kind) : kind_(kind) {}

    void add(uint64_t id, size_t index);
    uint32_t find(uint64_t id) const {
        if (id < dense_.size()) return dense_[id];
        const auto found = sparse_.find(id);
        return found == sparse_.end() ? none : found->second;
    }
    uint32_t at(uint64_t id) const {
        const uint32_t index = find(id);
        if (index == none) refuse(id);
        return index;
    }

private:
    [[noreturn]] void refuse(uint64_t id) const;

    const char* kind_;
    std::vector<uint32_t> dense_;
    tsl::robin_map<uint64_t, uint32_t> sparse_;
};

// Everything in an archive but its events.
struct Definitions {
    std::string anchor;
    std::string creator;
    std::map<std::string, std::string> properties;
    std::vector<std::string> notes;
    bool complete = true;
    // "MPI" or "OpenMP", if the run used it untraced, with a sentence that says why.
    std::map<std::string, std::string> untraced;

    // Where there is no trace, or it ends early, the file beside the archive has totals of the whole run.
    enum class Mode { trace, trace_then_totals, profile } mode = Mode::trace;
    std::shared_ptr<const totals::FileReader> totals;

    uint64_t event_chunk_size = 0;
    double ticks_per_second = 0;
    Ticks begin = 0;
    Ticks end = 0;

    uint32_t ranks = 0;
    std::vector<Location> locations;         // by rank, then thread
    std::vector<Location> metric_locations;  // they have no rank or thread
    std::vector<Region> regions;
    std::vector<Site> sites;
    std::map<uint32_t, CodeAddress> code_without_lines;  // by site
    std::vector<std::shared_ptr<const Membership>> communicators;
    std::map<uint32_t, std::vector<uint32_t>> neighbours;  // world ranks, by the id of their group
    std::vector<std::string> files;
    std::vector<Counter> counters;
    std::vector<std::vector<MetricMember>> metrics;
    uint32_t counter_columns = 0;
    HiddenCounters hidden_counters;
    std::vector<std::string> further_counter_entries;  // those that did not fit the anchor file
    std::map<std::string, std::string> formulas;

    IdMap region_ids{"region"};
    IdMap context_ids{"calling context"};
    IdMap source_ids{"source code location"};
    IdMap communicator_ids{"communicator"};
    IdMap window_ids{"window"};            // among the communicators
    IdMap shared_file_ids{"file handle"};  // likewise, for those that ranks opened together
    IdMap metric_ids{"metric"};
    IdMap file_ids{"file"};
    IdMap file_handle_ids{"file handle"};  // among the files
    uint32_t folded_calls_attribute = none;
    uint32_t collective_number_attribute = none;
    uint32_t not_read_attribute = none;
    uint32_t phase_attribute = none;
    uint32_t communicator_attribute = none;
    uint32_t sources_attribute = none;
    uint32_t destinations_attribute = none;

    // Regions for time that no record names, and the communicator of MPI_Finalize.
    uint32_t idle_region = none;
    uint32_t fork_join_region = none;
    uint32_t unmeasured_region = none;
    uint32_t flush_region = none;
    uint32_t all_ranks = none;

    double seconds(Ticks ticks) const { return static_cast<double>(ticks) / ticks_per_second; }
    bool is_own() const { return creator.starts_with("rankscope"); }
    // For a record that has `count` values.
    const std::vector<MetricMember>& members_of(uint32_t metric, size_t count) const {
        const std::vector<MetricMember>& members = metrics[metric_ids.at(metric)];
        if (count != members.size()) throw Damage("a metric record does not fit its definition");
        return members;
    }
    // The place of a site, or if that lies in a system header, of the program's code that it is inlined into.
    const Place& program_place(uint32_t site) const;
    // The sites that lead to this one and have a function, the outermost first.
    std::vector<uint32_t> path_to(uint32_t site) const;
    // Between two calls, the program has returned at least to the function in which their paths part.
    std::vector<uint32_t> path_between(uint32_t from, uint32_t to) const;
    uint64_t events() const;
    std::string property(const std::string& name) const;
};

// Of a counter, shown or hidden. `none` if it has no values.
uint32_t column_of(const Definitions& definitions, const std::string& member);

}  // namespace rankscope::report
