#include "tools/counters/trial.hpp"

#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <list>

#include "preload/counters/definitions.hpp"
#include "preload/counters/levels.hpp"
#include "preload/counters/pmus.hpp"
#include "preload/counters/text.hpp"
#include "preload/counters/thread_counters.hpp"
#include "tools/counters/known_loops.hpp"
#include "tools/process.hpp"

namespace rankscope::tools {
namespace {

using namespace counters;
using Lines = std::vector<std::string>;

bool same_pmu(const PlannedGroup& a, const PlannedGroup& b) {
    return counters::same_pmu(a.members[0], b.members[0]);
}

size_t groups_on_pmu_of(const CounterSet& set, const PlannedGroup& group) {
    return static_cast<size_t>(
        std::count_if(set.groups().begin(), set.groups().end(),
                      [&](const PlannedGroup& other) { return same_pmu(group, other); }));
}

// The events, or their terms, that one member of a group counts for.
std::string name_of_member(const CounterSet& set, size_t group, size_t member) {
    Lines names;
    for (const Event& event : set.events()) {
        if (groups_of(event).empty()) continue;
        for (const Term& term : event.terms) {
            for (const Encoding& encoding : term.encodings) {
                if (encoding.group != group || encoding.member != member) continue;
                names.push_back(event.terms.size() > 1 ? event.name + " (" + term.name + ")" : event.name);
            }
        }
    }
    return joined(names, " = ");
}

void print_group(const CounterSet& set, size_t index) {
    const PlannedGroup& group = set.groups()[index];
    const Encoding& leader = group.members[0];
    std::printf("Group %zu on %s", index + 1, leader.pmu.c_str());
    if (leader.cpu >= 0) std::printf(", CPU %d", leader.cpu);
    const size_t turns = groups_on_pmu_of(set, group);
    if (turns > 1) std::printf(", one of %zu that take turns", turns);
    if (!group.ran) std::printf(", did not run when tried");
    std::printf("; read() takes %lu ns", group.system_call_ns);
    if (group.user_space_ns) std::printf(", user space %lu ns", *group.user_space_ns);
    std::printf("\n");
    for (size_t member = 0; member < group.members.size(); ++member) {
        std::printf("  %s\n", name_of_member(set, index, member).c_str());
    }
}

void print_conflicts(const CounterSet& set, size_t first, size_t second) {
    const PlannedGroup& a = set.groups()[first];
    const PlannedGroup& b = set.groups()[second];
    if (!same_pmu(a, b) || !a.ran || !b.ran) return;
    for (size_t i = 0; i < a.members.size(); ++i) {
        for (size_t j = 0; j < b.members.size(); ++j) {
            const Encoding pair[] = {a.members[i], b.members[j]};
            if (try_group(pair) == Fit::runs) continue;
            std::printf("Conflict: %s and %s never fit together\n", name_of_member(set, first, i).c_str(),
                        name_of_member(set, second, j).c_str());
        }
    }
}

Lines split_formulas(const CounterSet& set, const config::Counters& config) {
    Lines lines;
    for (size_t formula = 0; formula < set.formula_events().size(); ++formula) {
        std::vector<size_t> groups;
        for (size_t event : set.formula_events()[formula]) {
            for (size_t group : groups_of(set.events()[event])) groups.push_back(group);
        }
        const auto has_rival = [&](size_t a) {
            return std::any_of(groups.begin(), groups.end(), [&](size_t b) {
                return a != b && same_pmu(set.groups()[a], set.groups()[b]);
            });
        };
        if (std::any_of(groups.begin(), groups.end(), has_rival)) {
            lines.push_back("the events of '" + config.derived[formula].name +
                            "' are not in one group, so they are counted at different times");
        }
    }
    return lines;
}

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
        const uint32_t times = set.definitions()[index].times;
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
    const uint64_t threads = std::min<uint64_t>(parse_number(asked).value_or(usable_cpus()), 4096);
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

void show_groups(const config::Counters& config) {
    const CounterSet set(config, Clock());
    for (size_t group = 0; group < set.groups().size(); ++group) print_group(set, group);
    for (const Event& event : set.events()) {
        if (!event.available()) {
            std::printf("Unavailable: %s: %s\n", event.name.c_str(), event.unavailable_because.c_str());
        } else if (event.reading != Reading::polled) {
            std::printf("Needs no group: %s\n", event.name.c_str());
        }
    }
    for (size_t second = 0; second < set.groups().size(); ++second) {
        for (size_t first = 0; first < second; ++first) print_conflicts(set, first, second);
    }
    for (const std::string& line : split_formulas(set, config)) std::printf("Note: %s\n", line.c_str());
}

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
