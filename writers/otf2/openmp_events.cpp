#include "writers/otf2/openmp_events.hpp"

#include <algorithm>

namespace rankscope::otf2 {

using Open = Timeline::Open;

Teams::Teams(Part& part, std::filesystem::path scratch) : part_(part), scratch_(std::move(scratch)) {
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

OpenMpEvents::OpenMpEvents(Timeline& timeline, Teams& teams, const journal::LocationDefinition& location)
    : timeline_(timeline), teams_(teams), location_(location) {
    if (location.place.number != 0)
        masters_joins_.emplace(teams.joins(location.place.master, location.place.level));
}

std::optional<size_t> OpenMpEvents::innermost(Open::Kind kind) const {
    for (size_t depth = timeline_.open().size(); depth-- > 0;) {
        if (timeline_.open()[depth].kind == kind) return depth;
    }
    return std::nullopt;
}

uint32_t OpenMpEvents::open_forks() const {
    return static_cast<uint32_t>(std::count_if(timeline_.open().begin(), timeline_.open().end(),
                                               [](const Open& open) { return open.kind == Open::fork; }));
}

void OpenMpEvents::operator()(const journal::Fork& record) {
    timeline_.fork(record.time.ticks, record.requested_threads);
}

void OpenMpEvents::operator()(const journal::TeamBegin& record) {
    const uint64_t time = record.time.ticks;
    if (timeline_.is_in(Open::fork)) {
        timeline_.begin_team(time, teams_.communicator(location_.id, open_forks() - 1, record.size));
    } else if (masters_joins_) {
        close_joined_team(time);
        timeline_.close_down_to(0, time, Timeline::not_read);
        began_ = time;
        timeline_.begin_team(time,
                             teams_.communicator(location_.place.master, location_.place.level, record.size));
    } else {
        return;  // its fork was lost
    }
    timeline_.enter(time, record.site);
}

void OpenMpEvents::operator()(const journal::TeamArrive& record) {
    const std::optional<size_t> team = innermost(Open::team);
    if (!team || *team + 1 == timeline_.open().size()) return;
    timeline_.close_down_to(*team + 2, record.time.ticks, Timeline::read);
    timeline_.enter(record.time.ticks, timeline_.open().back().id + 1);
}

void OpenMpEvents::operator()(const journal::Join& record) {
    const std::optional<size_t> fork = innermost(Open::fork);
    if (!fork) return;
    timeline_.close_down_to(*fork, record.time.ticks, Timeline::read);
    teams_.joins(location_.id, open_forks()).push(record.time.ticks);
}

void OpenMpEvents::close_joined_team(uint64_t time) {
    if (!masters_joins_ || timeline_.open().empty()) return;
    while (joined_ <= began_) joined_ = masters_joins_->next().value_or(UINT64_MAX);
    if (joined_ <= time) timeline_.close_down_to(0, joined_, Timeline::not_read);
}

}  // namespace rankscope::otf2
