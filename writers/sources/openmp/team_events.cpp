#include "writers/sources/openmp/team_events.hpp"

namespace rankscope::otf2 {

TeamEvents::TeamEvents(LocationWriter& writer, Teams& teams, VanishedTasks& vanished,
                       const journal::LocationDefinition& location)
    : writer_(writer), teams_(teams), vanished_(vanished), location_(location) {
    if (location.place.number != 0)
        masters_joins_.emplace(teams.joins(location.place.master, location.place.level));
}

void TeamEvents::fork(const journal::Fork& record) {
    writer_.enter_callers(record.time.ticks, record.site, walk::Boundary::not_read);
    writer_.emit(event::ThreadFork, record.time.ticks, OTF2_PARADIGM_OPENMP, record.requested_threads);
}

void TeamEvents::begin_team(const journal::TeamBegin& record) {
    const bool as_worker = writer_.position().forked_at == 0 && masters_joins_;
    if (as_worker) began_ = record.time.ticks;
    const OTF2_CommRef team =
        as_worker ? teams_.communicator(location_.place.master, location_.place.level, record.size)
                  : teams_.communicator(location_.id, writer_.position().teams_led(), record.size);
    writer_.emit(event::ThreadTeamBegin, record.time.ticks, team);
    tasks_.push_back({team, teams_.thread_number(team, location_.id), 0});
}

void TeamEvents::end_team(uint64_t time) {
    writer_.emit(event::ThreadTeamEnd, time, tasks_.back().team);
    tasks_.pop_back();
}

void TeamEvents::join(uint64_t time, const walk::Frame&) {
    end_vanished_tasks(time);
    teams_.joins(location_.id, writer_.position().teams_led() - 1).push(time);
}

std::optional<uint64_t> TeamEvents::masters_join(uint64_t time, bool) {
    if (!masters_joins_) return std::nullopt;
    while (joined_ <= began_) joined_ = masters_joins_->next().value_or(UINT64_MAX);
    if (joined_ > time) return std::nullopt;
    end_vanished_tasks(joined_);
    return joined_;
}

[[gnu::always_inline]] inline TeamEvents::Task TeamEvents::identify(journal::TaskId task) {
    // Outside any parallel region, a thread is a team of its own.
    const OTF2_CommRef team = !tasks_.empty() ? tasks_.back().team : teams_.communicator(location_.id, 0, 1);
    return {team, teams_.thread_number(team, task.creator), task.generation};
}

void TeamEvents::create_task(const journal::TaskCreate& record) {
    const Task task = identify({location_.id, record.generation});
    writer_.emit(event::ThreadTaskCreate, record.time.ticks, task.team, task.creator, task.generation);

    const size_t depth = writer_.position().open_teams;
    if (!record.may_vanish || depth == 0) return;
    while (!cancellable_.empty() && cancellable_.back().team_depth > depth) cancellable_.pop_back();
    if (cancellable_.empty() || cancellable_.back().team_depth < depth)
        cancellable_.push_back({depth, record.generation, 0});
    cancellable_.back().last = record.generation;
}

void TeamEvents::switch_to(uint64_t time, journal::TaskId id) {
    const Task task = identify(id);
    writer_.emit(event::ThreadTaskSwitch, time, task.team, task.creator, task.generation);
    tasks_.push_back(task);
}

void TeamEvents::end_task(uint64_t time, bool completed) {
    const Task task = tasks_.back();
    if (completed) writer_.emit(event::ThreadTaskComplete, time, task.team, task.creator, task.generation);
    tasks_.pop_back();
    const Task below = tasks_.empty() ? Task{task.team, 0, 0} : tasks_.back();
    writer_.emit(event::ThreadTaskSwitch, time, below.team, below.creator, below.generation);
}

void TeamEvents::take(const journal::TaskDiscard& record) {
    switch_to(record.time.ticks, record.task);
    end_task(record.time.ticks, true);
}

void TeamEvents::end_vanished_tasks(uint64_t time) {
    for (; !cancellable_.empty() && cancellable_.back().team_depth >= writer_.position().open_teams;
         cancellable_.pop_back()) {
        const Cancellable& range = cancellable_.back();
        for (uint64_t generation = range.first; generation <= range.last; ++generation) {
            const journal::TaskId task{location_.id, static_cast<uint32_t>(generation)};
            const std::optional<bool> vanished = vanished_.claim(task);
            if (!vanished) break;
            if (*vanished) take(journal::TaskDiscard{{time}, task});
        }
    }
}

}  // namespace rankscope::otf2
