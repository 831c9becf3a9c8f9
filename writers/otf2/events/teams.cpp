#include "writers/otf2/events/teams.hpp"

#include <algorithm>

namespace rankscope::otf2 {

Teams::Teams(const journal::JournalReader& journal, Part& part, std::filesystem::path scratch)
    : journal_(journal), part_(part), scratch_(std::move(scratch)) {
    for (const journal::LocationDefinition& location : part.contents.locations) {
        if (location.place.number != 0) workers_[location.place] = location.id;
    }
}

OTF2_CommRef Teams::communicator(uint32_t master, uint32_t level, uint32_t size) {
    const auto [entry, added] =
        communicators_.try_emplace({master, level, size}, part_.first_team() + part_.teams.size());
    if (!added) return entry->second;
    // A worker is missing only if the process died before it had begun.
    TeamSummary team{{master}};
    for (auto worker = workers_.lower_bound({master, level, 1});
         worker != workers_.lower_bound({master, level, size}) && size > 0; ++worker) {
        team.locations.push_back(worker->second);
    }
    part_.teams.push_back(std::move(team));
    return entry->second;
}

Spool<uint64_t>& Teams::joins(uint32_t master, uint32_t level) {
    return joins_.try_emplace({master, level}, scratch_).first->second;
}

uint32_t Teams::thread_number(OTF2_CommRef team, uint32_t location) const {
    const std::vector<uint32_t>& members = part_.teams[team - part_.first_team()].locations;
    if (location == members[0]) return 0;
    if (location >= part_.contents.locations.size()) return no_member;
    const uint32_t number = part_.contents.locations[location].place.number;
    if (number < members.size() && members[number] == location) return number;
    const auto found = std::find(members.begin(), members.end(), location);
    return found != members.end() ? found - members.begin() : no_member;
}

void Teams::find_vanished_tasks() {
    constexpr uint32_t most_bits = 8 * (8 << 20);  // 8 MiB for a location
    vanished_.resize(journal_.contents().locations.size());
    auto each = [&]<typename Wanted>(std::type_identity<Wanted>, auto act) {
        for (uint32_t location = 0; location < vanished_.size(); ++location) {
            journal::StreamReader(journal_, location).read_all([&]<typename Record>(const Record& record) {
                if constexpr (std::is_same_v<Record, Wanted>) act(location, record);
            });
        }
    };
    each(std::type_identity<journal::TaskCreate>(),
         [&](uint32_t location, const journal::TaskCreate& record) {
             std::vector<bool>& bits = vanished_[location];
             // Generations are given out in order, so one that lies far ahead is damage.
             if (record.generation > bits.size() + journal::window_size || record.generation >= most_bits)
                 return;
             if (record.generation >= bits.size()) bits.resize(record.generation + 1);
             bits[record.generation] = record.may_vanish;
         });
    each(std::type_identity<journal::TaskBegin>(),
         [&](uint32_t, const journal::TaskBegin& record) { claim_if_vanished(record.task); });
}

std::optional<bool> Teams::claim_if_vanished(journal::TaskId task) {
    if (vanished_.empty()) find_vanished_tasks();
    if (task.creator >= vanished_.size() || task.generation >= vanished_[task.creator].size())
        return std::nullopt;
    const bool vanished = vanished_[task.creator][task.generation];
    vanished_[task.creator][task.generation] = false;
    return vanished;
}

}  // namespace rankscope::otf2
