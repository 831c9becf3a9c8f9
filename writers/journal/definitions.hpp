#pragma once

// What a process's records refer to. Each definition is in the file before the first record that uses it.
// Kinds and fields are part of the journal format. Kinds from 32 belong to definitions_mpi.hpp.

#include "writers/journal/codec/codec.hpp"
#include "writers/journal/counter_definition.hpp"
#include "writers/journal/file_stamp.hpp"
#include "writers/journal/records/general.hpp"

namespace rankscope::journal {

struct ProcessDefinition {
    static constexpr uint8_t kind = 1;
    Time start;
    uint32_t pid;
    std::vector<std::string> command;
    std::string host;
    std::string clock;  // equal for processes whose ticks can be compared
    std::string kernel;
    std::string cpu;
    std::string config_file;
    std::string config_text;
    std::string config_overrides;
    // As the launcher has it. MPI's own word, in MpiStarted, takes precedence.
    uint32_t rank;
    uint32_t ranks;
    bool all_on_this_host;
    bool callers_as_regions;
    bool omits_locks;
    uint64_t sample_period_ns;
    auto fields() {
        return std::tie(start, pid, command, host, clock, kernel, cpu, config_file, config_text,
                        config_overrides, rank, ranks, all_on_this_host, callers_as_regions, omits_locks,
                        sample_period_ns);
    }

    std::string directory;  // in which the job was launched
    auto fields_since_2() { return std::tie(directory); }
};

// Thread `number` in the teams that location `master` forks while it has `level` forks open.
// Number 0 stands for a thread that is no worker.
struct TeamPlace {
    uint32_t master;
    uint32_t level;
    uint32_t number;
    auto fields() { return std::tie(master, level, number); }
    auto operator<=>(const TeamPlace&) const = default;
};

struct LocationDefinition {
    static constexpr uint8_t kind = 2;
    uint32_t id;
    TeamPlace place;
    std::vector<uint32_t> cpus;
    auto fields() { return std::tie(id, place, cpus); }
};

// Modules are numbered from 1. Module 0 is memory that no file is mapped to.
struct ModuleDefinition {
    static constexpr uint8_t kind = 3;
    uint32_t id;
    std::string path;
    std::string build_id;  // in hexadecimal
    auto fields() { return std::tie(id, path, build_id); }
};

inline constexpr uint32_t most_sites = 1U << 20;

// A region, together with the call path that led to it.
struct SiteDefinition {
    static constexpr uint8_t kind = 4;
    uint32_t id;
    std::string name;
    uint8_t paradigm;  // an OTF2_Paradigm
    uint8_t role;      // an OTF2_RegionRole
    bool named_by_place;
    CodeAddress body;                  // the construct's outlined function, or zeros
    std::vector<CodeAddress> callers;  // the innermost first; each lies within a call instruction
    auto fields() { return std::tie(id, name, paradigm, role, named_by_place, body, callers); }
};

struct CounterList {
    static constexpr uint8_t kind = 5;
    std::vector<CounterDefinition> counters;
    auto fields() { return std::tie(counters); }
};

// The counters that a thread could open, as indices into the CounterList.
struct CounterSelection {
    static constexpr uint8_t kind = 6;
    uint32_t id;
    std::vector<uint32_t> counters;
    auto fields() { return std::tie(id, counters); }
};

// A sentence for the reader of the archive, on something that was left out.
struct Note {
    static constexpr uint8_t kind = 7;
    std::string text;
    auto fields() { return std::tie(text); }
};

// The file that a module was loaded from. Installed libraries that have a build-id need none.
struct ModuleStamp {
    static constexpr uint8_t kind = 16;
    uint32_t id;
    FileStamp stamp;
    auto fields() { return std::tie(id, stamp); }
};

// The process uses MPI or OpenMP in a way that the tracer cannot follow.
struct Untraced {
    static constexpr uint8_t kind = 17;
    static constexpr const char* mpi = "MPI";
    static constexpr const char* openmp = "OpenMP";
    std::string runtime;  // one of those two
    std::string reason;
    auto fields() { return std::tie(runtime, reason); }

    std::string sentence() const { return runtime + " is not traced, because " + reason; }
};

// Who had a claim on the process's CPUs, over the same time as its threads' Usage.
struct CpuLoad {
    static constexpr uint8_t kind = 24;
    uint64_t busy_ns;        // summed over those CPUs, whoever used them
    uint64_t process_ns;     // of all the process's threads
    uint64_t throttled_ns;   // by the quotas of its cgroups
    uint64_t others_ns = 0;  // the part of `process_ns` that its children and its companion took
    auto fields() { return std::tie(busy_ns, process_ns, throttled_ns); }
    auto fields_since_2() { return std::tie(others_ns); }
};

// The site of a phase that lies within another.
struct NestedPhase {
    static constexpr uint8_t kind = 25;
    uint32_t phase;
    uint32_t enclosing;
    auto fields() { return std::tie(phase, enclosing); }
};

using GeneralDefinitions =
    Kinds<ProcessDefinition, LocationDefinition, ModuleDefinition, SiteDefinition, CounterList,
          CounterSelection, Note, ModuleStamp, Untraced, CpuLoad, NestedPhase>;

}  // namespace rankscope::journal
