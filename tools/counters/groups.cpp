#include "tools/counters/groups.hpp"

#include <algorithm>
#include <cstdio>

#include "config/text/text.hpp"
#include "preload/counters/definitions.hpp"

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

}  // namespace

Lines split_formulas(const CounterSet& set, const config::Counters& config) {
    Lines lines;
    for (size_t formula = 0; formula < std::min(config.derived.size(), set.formula_events().size());
         ++formula) {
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

}  // namespace rankscope::tools
