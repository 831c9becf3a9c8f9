#include "tools/counters/trial.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <list>

#include "config/system/cpus.hpp"
#include "config/system/kernel_files.hpp"
#include "config/text/text.hpp"
#include "preload/counters/cpu_id.hpp"
#include "preload/counters/definitions.hpp"
#include "preload/counters/levels.hpp"
#include "preload/counters/pmus.hpp"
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
    const std::string asked = split(environment_value("OMP_NUM_THREADS"), ',')[0];
    const uint64_t threads = std::min<uint64_t>(parse_number(asked).value_or(allowed_cpus().size()), 4096);
    std::list<ThreadCounters> team;
    while (team.size() < threads) {
        const std::string& shortfall = team.emplace_back(set, team.empty()).shortfall();
        if (shortfall.empty()) continue;
        problems.push_back("from thread " + std::to_string(team.size()) + " of " + std::to_string(threads) +
                           " on, " + shortfall);
        return;
    }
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
