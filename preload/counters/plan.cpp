#include "preload/counters/plan.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "preload/counters/group.hpp"

namespace rankscope::counters {
namespace {

// Earlier groups are as good as full, and trying them all would take quadratic time.
constexpr int groups_to_try = 4;

using Encodings = std::vector<Encoding*>;

size_t position_in(const std::vector<Encoding>& members, const Encoding& encoding) {
    const auto same = [&](const Encoding& member) {
        return same_pmu(member, encoding) &&
               std::memcmp(&member.attr, &encoding.attr, sizeof member.attr) == 0;
    };
    return static_cast<size_t>(std::find_if(members.begin(), members.end(), same) - members.begin());
}

class Packer {
public:
    // All encodings are of one PMU. False if no group can hold them all.
    bool place(const Encodings& encodings) {
        for (size_t index = 0; index < groups.size(); ++index) {
            const std::vector<Encoding>& members = groups[index].members;
            const auto is_member = [&](Encoding* own) { return position_in(members, *own) < members.size(); };
            if (std::all_of(encodings.begin(), encodings.end(), is_member)) return add(encodings, index);
        }
        const bool runs_alone = try_group({encodings[0], 1}) == Fit::runs;
        int tried = 0;
        for (size_t index = groups.size(); index-- > 0 && tried < groups_to_try;) {
            if (!same_pmu(groups[index].members[0], *encodings[0]) || groups[index].ran != runs_alone)
                continue;
            if (add(encodings, index)) return true;
            ++tried;
        }
        groups.emplace_back().members = {*encodings[0]};
        groups.back().ran = runs_alone;
        if (add(encodings, groups.size() - 1)) return true;
        groups.pop_back();
        return false;
    }

    // Each of Intel's top-down metrics gets into a group that `slots` leads, before any other event does.
    void place_behind_slots(Encoding& metric) {
        const Encoding slots = slots_for(metric);
        for (size_t index = 0; index < groups.size(); ++index) {
            if (position_in(groups[index].members, slots) == 0 && add({&metric}, index)) return;
        }
        PlannedGroup& group = groups.emplace_back();
        group.members = {slots, metric};
        group.ran = try_group(group.members) == Fit::runs;
        add({&metric}, groups.size() - 1);
    }

    std::vector<PlannedGroup> groups;

private:
    bool add(const Encodings& encodings, size_t index) {
        PlannedGroup& group = groups[index];
        std::vector<Encoding> members = group.members;
        for (const Encoding* encoding : encodings) {
            if (position_in(members, *encoding) == members.size()) members.push_back(*encoding);
        }
        // Another core type's PMU cannot run while we are on this one, so there opening has to do.
        const Fit needed = group.ran ? Fit::runs : Fit::waits;
        if (members.size() > group.members.size() && try_group(members) < needed) return false;
        group.members = members;
        for (Encoding* encoding : encodings) {
            encoding->group = index;
            encoding->member = position_in(members, *encoding);
        }
        return true;
    }
};

// Bundles of events to keep together, from the boldest wish to the most modest: formulas that share events,
// single formulas, single events.
std::vector<std::vector<size_t>> bundles(size_t event_count,
                                         const std::vector<std::vector<size_t>>& together) {
    std::vector<size_t> label(event_count);
    std::iota(label.begin(), label.end(), 0);
    for (const std::vector<size_t>& formula : together) {
        for (size_t event : formula)
            std::replace(label.begin(), label.end(), size_t{label[event]}, size_t{label[formula[0]]});
    }
    std::vector<std::vector<size_t>> all(event_count);
    for (size_t event = 0; event < event_count; ++event) all[label[event]].push_back(event);
    std::erase_if(all, [](const std::vector<size_t>& bundle) { return bundle.size() < 2; });
    all.insert(all.end(), together.begin(), together.end());
    for (size_t event = 0; event < event_count; ++event) all.push_back({event});
    return all;
}

}  // namespace

Fit try_group(std::span<const Encoding> members) {
    try {
        Group group(members);
        return group.read_by_system_call() && group.reading().running_ns() > 0 ? Fit::runs : Fit::waits;
    } catch (const Refusal&) {
        return Fit::refused;
    }
}

std::vector<PlannedGroup> form_groups(std::vector<Event>& events,
                                      const std::vector<std::vector<size_t>>& together) {
    constexpr size_t unplaced = SIZE_MAX;
    for (Event& event : events)
        for_each_encoding(event, [](Encoding& encoding) { encoding.group = unplaced; });
    Packer packer;
    for (Event& event : events) {
        for_each_encoding(event, [&](Encoding& encoding) {
            if (event.is_polled() && encoding.needs_slots) packer.place_behind_slots(encoding);
        });
    }
    for (const std::vector<size_t>& bundle : bundles(events.size(), together)) {
        Encodings left;
        for (size_t index : bundle) {
            if (!events[index].is_polled()) continue;
            for_each_encoding(events[index], [&](Encoding& encoding) {
                if (encoding.group == unplaced) left.push_back(&encoding);
            });
        }
        while (!left.empty()) {
            Encodings of_one_pmu;
            const Encoding first = *left[0];
            const auto joins = [&](const Encoding* encoding) { return same_pmu(*encoding, first); };
            std::copy_if(left.begin(), left.end(), std::back_inserter(of_one_pmu), joins);
            std::erase_if(left, joins);
            if (packer.place(of_one_pmu) || bundle.size() > 1) continue;
            for (Encoding* encoding : of_one_pmu) packer.place({encoding});
        }
    }
    return packer.groups;
}

std::vector<size_t> groups_of(const Event& event) {
    std::vector<size_t> groups;
    if (!event.is_polled()) return groups;
    for_each_encoding(event, [&](const Encoding& encoding) {
        const auto position = std::lower_bound(groups.begin(), groups.end(), encoding.group);
        if (position == groups.end() || *position != encoding.group) groups.insert(position, encoding.group);
    });
    return groups;
}

}  // namespace rankscope::counters
