#include "writers/otf2/events/openmp_events.hpp"

#include <algorithm>

namespace rankscope::otf2 {

using Open = Timeline::Open;

OpenMpEvents::OpenMpEvents(Timeline& timeline, Teams& teams, VanishedTasks& vanished, LockOrder& lock_order,
                           const journal::LocationDefinition& location)
    : TaskEvents(timeline, teams, vanished, location.id),
      LockEvents(timeline, lock_order, location.id),
      timeline_(timeline),
      teams_(teams),
      location_(location) {
    if (location.place.number != 0)
        masters_joins_.emplace(teams.joins(location.place.master, location.place.level));
}

uint32_t OpenMpEvents::open_forks() const {
    return static_cast<uint32_t>(std::count_if(timeline_.open().begin(), timeline_.open().end(),
                                               [](const Open& open) { return open.kind == Open::fork; }));
}

void OpenMpEvents::operator()(const journal::Fork& record) {
    timeline_.fork(record.time.ticks, record.site, record.requested_threads);
}

void OpenMpEvents::operator()(const journal::TeamBegin& record) {
    const uint64_t time = record.time.ticks;
    if (timeline_.is_in(Open::fork)) {
        timeline_.begin_team(time, teams_.communicator(location_.id, open_forks() - 1, record.size), 0);
    } else if (masters_joins_) {
        close_joined_team(time);
        timeline_.close_down_to(0, time, Timeline::not_read);
        began_ = time;
        const OTF2_CommRef team =
            teams_.communicator(location_.place.master, location_.place.level, record.size);
        const uint32_t number = teams_.thread_number(team, location_.id);
        timeline_.begin_team(time, team, number != Teams::no_member ? number : 0);
    } else {
        return;  // its fork was lost
    }
    timeline_.enter(time, record.site);
}

void OpenMpEvents::operator()(const journal::TeamArrive& record) {
    const std::optional<size_t> team = timeline_.innermost(Open::team);
    if (!team || *team + 1 == timeline_.open().size()) return;
    timeline_.close_down_to(*team + 2, record.time.ticks, Timeline::read);
    timeline_.enter(record.time.ticks, timeline_.open().back().id + 1);
}

void OpenMpEvents::operator()(const journal::Join& record) {
    const std::optional<size_t> fork = timeline_.innermost(Open::fork);
    if (!fork) return;
    if (timeline_.innermost(Open::team) > fork) end_vanished_tasks(record.time.ticks);
    timeline_.close_down_to(*fork, record.time.ticks, Timeline::read);
    teams_.joins(location_.id, open_forks()).push(record.time.ticks);
}

void OpenMpEvents::close_joined_team(uint64_t time) {
    if (!masters_joins_ || timeline_.open().empty()) return;
    while (joined_ <= began_) joined_ = masters_joins_->next().value_or(UINT64_MAX);
    if (joined_ > time) return;
    end_vanished_tasks(joined_);
    timeline_.close_down_to(0, joined_, Timeline::not_read);
}

}  // namespace rankscope::otf2
