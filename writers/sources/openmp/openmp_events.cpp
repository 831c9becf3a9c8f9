#include "writers/sources/openmp/openmp_events.hpp"

#include <algorithm>

namespace rankscope::otf2 {

using Open = LocationWriter::Open;

OpenMpEvents::OpenMpEvents(LocationWriter& writer, Teams& teams, VanishedTasks& vanished,
                           LockOrder& lock_order, const journal::LocationDefinition& location)
    : TaskEvents(writer, teams, vanished, location.id),
      LockEvents(writer, lock_order, location.id),
      writer_(writer),
      teams_(teams),
      location_(location) {
    if (location.place.number != 0)
        masters_joins_.emplace(teams.joins(location.place.master, location.place.level));
}

uint32_t OpenMpEvents::open_forks() const {
    return static_cast<uint32_t>(std::count_if(writer_.open().begin(), writer_.open().end(),
                                               [](const Open& open) { return open.kind == Open::fork; }));
}

void OpenMpEvents::operator()(const journal::Fork& record) {
    writer_.fork(record.time.ticks, record.site, record.requested_threads);
}

void OpenMpEvents::operator()(const journal::TeamBegin& record) {
    const uint64_t time = record.time.ticks;
    if (writer_.is_in(Open::fork)) {
        writer_.begin_team(time, teams_.communicator(location_.id, open_forks() - 1, record.size), 0);
    } else if (masters_joins_) {
        close_joined_team(time);
        writer_.close_down_to(0, time, LocationWriter::not_read);
        began_ = time;
        const OTF2_CommRef team =
            teams_.communicator(location_.place.master, location_.place.level, record.size);
        const uint32_t number = teams_.thread_number(team, location_.id);
        writer_.begin_team(time, team, number != Teams::no_member ? number : 0);
    } else {
        return;  // its fork was lost
    }
    writer_.enter(time, record.site);
}

void OpenMpEvents::operator()(const journal::TeamArrive& record) {
    const std::optional<size_t> team = writer_.innermost(Open::team);
    if (!team || *team + 1 == writer_.open().size()) return;
    writer_.close_down_to(*team + 2, record.time.ticks, LocationWriter::read);
    writer_.enter(record.time.ticks, writer_.open().back().id + 1);
}

void OpenMpEvents::operator()(const journal::Join& record) {
    const std::optional<size_t> fork = writer_.innermost(Open::fork);
    if (!fork) return;
    if (writer_.innermost(Open::team) > fork) end_vanished_tasks(record.time.ticks);
    writer_.close_down_to(*fork, record.time.ticks, LocationWriter::read);
    teams_.joins(location_.id, open_forks()).push(record.time.ticks);
}

void OpenMpEvents::close_joined_team(uint64_t time) {
    if (!masters_joins_ || writer_.open().empty()) return;
    while (joined_ <= began_) joined_ = masters_joins_->next().value_or(UINT64_MAX);
    if (joined_ > time) return;
    end_vanished_tasks(joined_);
    writer_.close_down_to(0, joined_, LocationWriter::not_read);
}

}  // namespace rankscope::otf2
