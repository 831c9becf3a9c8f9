#include "preload/counters/reading_choice.hpp"

#include <algorithm>

#include "config/environment/locked_memory.hpp"
#include "preload/counters/group.hpp"
#include "writers/clock/clock.hpp"

namespace rankscope::counters {
namespace {

uint64_t quickest_ns(auto action) {
    constexpr int rounds = 3;
    constexpr int repeats = 4;
    uint64_t quickest = UINT64_MAX;
    for (int round = 0; round < rounds; ++round) {
        const uint64_t start = Clock::nanoseconds(CLOCK_MONOTONIC);
        for (int repeat = 0; repeat < repeats; ++repeat) action();
        quickest = std::min(quickest, Clock::nanoseconds(CLOCK_MONOTONIC) - start);
    }
    return quickest / repeats;
}

void time_readings(PlannedGroup& planned, bool user_space_too) {
    try {
        Group group(planned.members);
        planned.system_call_ns = quickest_ns([&] { group.read_by_system_call(); });
        if (!user_space_too || !planned.members[0].on_core_pmu) return;
        group.map_pages();
        bool possible = true;
        const uint64_t user_space_ns =
            quickest_ns([&] { possible &= group.read_in_user_space() == Group::Pages::on_pmu; });
        if (possible) planned.user_space_ns = user_space_ns;
    } catch (const Refusal&) {
        // Each thread will meet the same refusal, and report it.
    }
}

// False if a group has to give up being read in user space.
bool map_within_share(std::vector<PlannedGroup>& groups) {
    if (groups.empty()) return true;
    size_t spare = LockedMemory().spare_for_counters();
    bool all_fit = true;
    for (PlannedGroup& group : groups) {
        const bool wants_pages = group.in_user_space || (group.members.size() > 1 && !group.node_wide());
        group.is_mapped = wants_pages && group.members.size() <= spare;
        if (group.is_mapped) spare -= group.members.size();
        if (!group.is_mapped && std::exchange(group.in_user_space, false)) all_fit = false;
    }
    return all_fit;
}

}  // namespace

std::optional<std::string> choose_readings(std::vector<PlannedGroup>& groups, config::Counters::Read wish) {
    using Read = config::Counters::Read;
    bool has_core_group = false;
    bool possible = false;
    bool cheaper = false;
    for (PlannedGroup& group : groups) {
        time_readings(group, wish != Read::system_call);
        has_core_group |= group.members[0].on_core_pmu;
        if (possible || !group.user_space_ns) continue;
        possible = true;
        cheaper = *group.user_space_ns < group.system_call_ns;
    }
    // One verdict serves all groups, since those of another core type cannot be timed from here.
    for (PlannedGroup& group : groups) {
        const bool has_metrics = std::ranges::any_of(group.members, &Encoding::needs_slots);
        group.in_user_space =
            group.members[0].on_core_pmu && !has_metrics && possible && (cheaper || wish == Read::user_space);
    }
    const bool all_fit = map_within_share(groups);
    if (wish == Read::user_space && possible && !all_fit)
        return "a full node would run out of locked memory for the counters' pages, so read() is used; raise "
               "`ulimit -l`";
    if (wish != Read::user_space || !has_core_group || possible) return std::nullopt;
    return "this machine does not let user space read counters, so read() is used; an administrator can "
           "allow it in /sys/bus/event_source/devices/cpu/rdpmc on x86, or with kernel.perf_user_access on "
           "Arm";
}

}  // namespace rankscope::counters
