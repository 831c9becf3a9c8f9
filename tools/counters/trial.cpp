#include "tools/counters/trial.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <list>

#include "config/environment/locked_memory.hpp"
#include "config/system/kernel_files.hpp"
#include "config/text/text.hpp"
#include "preload/counters/cpu_id.hpp"
#include "preload/counters/definitions.hpp"
#include "preload/counters/levels.hpp"
#include "preload/counters/pmus.hpp"
#include "preload/counters/recipes.hpp"
#include "preload/counters/thread_counters.hpp"
#include "tools/counters/known_loops.hpp"

namespace rankscope::tools {
namespace {

using namespace counters;
using Lines = std::vector<std::string>;

std::string machine() {
    utsname system{};
    uname(&system);
    std::string text = std::string(system.nodename) + ": CPU " + cpu_id() + ", Linux " + system.release;
    const std::pair<const char*, const char*> settings[] = {
        {"perf_event_paranoid", "/proc/sys/kernel/perf_event_paranoid"},
        {"NMI watchdog", "/proc/sys/kernel/nmi_watchdog"},
        {"hyper-threading", "/sys/devices/system/cpu/smt/active"}};
    for (const auto& [name, path] : settings) {
        if (const std::string value = kernel_setting(path); !value.empty())
            text += std::string(", ") + name + " " + value;
    }
    return text;
}

// Counts for long enough that every group should have had several turns.
Lines try_events(const CounterSet& set, Lines& problems) {
    ThreadCounters counters(set, true);
    spin(std::min<uint64_t>(set.groups().size() * 30'000'000, 2'000'000'000));
    counters.skip_interval();
    const std::span<const uint64_t> values = counters.read(set.clock().now());
    std::vector<double> by_definition(set.definitions().size());
    for (size_t slot = 0; slot < values.size(); ++slot)
        by_definition[counters.members()[slot]] = static_cast<double>(values[slot]);

    Lines lines;
    for (size_t index = 0; index < set.events().size(); ++index) {
        const Event& event = set.events()[index];
        const uint32_t times = set.definitions()[index].time_enabled_index;
        std::string state = event.available() ? "counted" : "unavailable: " + event.unavailable_because;
        if (times != 0 && by_definition[times + 1] < by_definition[times]) {
            const double coverage = by_definition[times + 1] / by_definition[times];
            state = "estimated from " + std::to_string(static_cast<int>(100 * coverage)) + "% of the time";
            if (coverage == 0 && event.terms[0].scalable)
                problems.push_back(event.name + ": " + journal::never_ran);
        }
        if (event.available())
            state += ", at levels " + counted_levels(event) + ", by " + way_of_reading(event, set.groups());
        for (const std::string& caveat : event.caveats) state += "; " + caveat;
        lines.push_back(event.name + (event.socket >= 0 ? " on socket " + std::to_string(event.socket) : "") +
                        ": " + state);
    }
    return lines;
}

// Opens the counters once for each thread that an OpenMP team here would have.
void try_team(const CounterSet& set, Lines& problems) {
    const size_t threads = LockedMemory().threads;
    std::list<ThreadCounters> team;
    while (team.size() < threads) {
        const std::string& shortfall = team.emplace_back(set, team.empty()).shortfall();
        if (shortfall.empty()) continue;
        problems.push_back("from thread " + std::to_string(team.size()) + " of " + std::to_string(threads) +
                           " on, " + shortfall);
        return;
    }
}

// One process cannot try this, since the ranks of a node share a pool.
std::string model_full_node(const CounterSet& set, bool samples, Lines& problems) {
    constexpr size_t threads_of_mpi = 2;  // which are sampled too
    const LockedMemory memory;
    const auto uses = [&](Reading way) {
        return static_cast<size_t>(std::ranges::count_if(
            set.events(), [&](const Event& event) { return event.available() && event.reading == way; }));
    };
    const size_t switch_logs = uses(Reading::switch_log) > 0 || set.hidden_cpu_time() != 0 ? 1 : 0;
    size_t of_thread = (uses(Reading::fault_ring) + switch_logs) * memory.pages_of_ring(0);
    for (const PlannedGroup& group : set.groups()) of_thread += group.is_mapped ? group.members.size() : 0;
    const size_t of_rank = memory.threads * of_thread;
    const size_t of_sampler =
        memory.sampler_pages() +
        recipes_of(set.sampled_events()).size() * memory.pages_of_ring(LockedMemory::event_ring_bytes);
    const size_t of_companion = samples ? (memory.threads + threads_of_mpi) * of_sampler : 0;

    const auto cpus = static_cast<size_t>(sysconf(_SC_NPROCESSORS_ONLN));
    const size_t ranks = std::max<size_t>(cpus / memory.threads, 1);
    const size_t pool = cpus * memory.pool_per_cpu;
    const auto kib = [&](size_t pages) { return std::to_string(pages * memory.page_bytes / 1024) + " KiB"; };
    // The pool goes to whoever comes first, so the last rank may have nothing but its own limit.
    const size_t largest = std::max(of_rank, of_companion);
    const size_t beyond_limits = (of_rank - std::min(of_rank, memory.per_process)) +
                                 (of_companion - std::min(of_companion, memory.per_process));
    if (largest > memory.per_process && (ranks - 1) * (of_rank + of_companion) + beyond_limits > pool) {
        problems.push_back(
            "on a full node, some threads would lack counters or samples, for want of locked memory; raise "
            "`ulimit -l` to " +
            kib(largest) + " or more, or set samples_per_second = 0");
    }
    return "locked memory: " + std::to_string(ranks) + " x " + std::to_string(memory.threads) +
           " threads need " + kib(ranks * of_rank) + " for counters and " + kib(ranks * of_companion) +
           " for samples; the user has " + kib(pool) + ", and each process " +
           (memory.per_process == LockedMemory::unlimited ? "any amount" : kib(memory.per_process)) + " more";
}

void try_output(const std::string& output, Lines& problems) {
    std::filesystem::path directory = std::filesystem::absolute(output.empty() ? "." : output);
    while (access(directory.c_str(), F_OK) != 0 && errno == ENOENT) directory = directory.parent_path();
    if (access((directory / ".").c_str(), W_OK) != 0) {
        problems.push_back("cannot write the trace in " + directory.string() + ": " + std::strerror(errno) +
                           "; set `output` to another place");
    }
}

}  // namespace

bool check_config(const config::Config& config) {
    const CounterSet set(config.counters, Clock());
    Lines problems = set.warnings();
    Lines lines = {machine(), "config: " + (config.file.empty() ? "the defaults" : config.file)};
    for (const std::string& line : try_events(set, problems)) lines.push_back(line);
    try_team(set, problems);
    lines.push_back(model_full_node(set, config.recording.samples_per_second > 0, problems));
    if (config.counters.sample_on && config.recording.samples_per_second == 0)
        problems.emplace_back("counters.sample_on has no effect while samples_per_second is 0");
    try_output(config.output, problems);
    for (const std::string& line : split_formulas(set, config.counters)) lines.push_back("note: " + line);
    for (const std::string& problem : problems) lines.push_back("problem: " + problem);
    if (problems.empty()) lines.emplace_back("no problems");
    // In one piece, so that the lines of several ranks don't mingle.
    const std::string text = joined(lines, "\n  ") + "\n";
    std::fflush(stdout);
    return write(STDOUT_FILENO, text.data(), text.size()) > 0 && problems.empty();
}

}  // namespace rankscope::tools
