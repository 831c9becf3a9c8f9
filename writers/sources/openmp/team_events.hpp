#pragma once

#include "writers/otf2/events/location_writer.hpp"
#include "writers/sources/openmp/teams.hpp"
#include "writers/sources/openmp/vanished_tasks.hpp"

namespace rankscope::otf2 {

// Writes the forks, teams and tasks of one location, as the walker finds them.
class TeamEvents {
public:
    TeamEvents(LocationWriter& writer, Teams& teams, VanishedTasks& vanished,
               const journal::LocationDefinition& location);

    void fork(const journal::Fork& record);
    void end_fork(uint64_t time) { writer_.emit(event::ThreadJoin, time, OTF2_PARADIGM_OPENMP); }
    void begin_team(const journal::TeamBegin& record);
    void end_team(uint64_t time);
    void join(uint64_t time, const walk::Frame& team);
    std::optional<uint64_t> masters_join(uint64_t time, bool has_arrived);

    void create_task(const journal::TaskCreate& record);
    void begin_task(const journal::TaskBegin& record) { switch_to(record.time.ticks, record.task); }
    void end_task(uint64_t time, bool completed);
    void take(const journal::TaskDiscard& record);

private:
    // Generation 0 is the implicit task of thread `creator`.
    struct Task {
        OTF2_CommRef team;
        uint32_t creator;
        uint32_t generation;
    };

    // The generations that this location has created in one team, and that may be cancelled before they
    // begin.
    struct Cancellable {
        size_t team_depth;
        uint32_t first;
        uint32_t last;
    };

    Task identify(journal::TaskId task);
    void switch_to(uint64_t time, journal::TaskId task);
    // Just before the innermost team ends: completes those of its tasks that never began.
    void end_vanished_tasks(uint64_t time);

    LocationWriter& writer_;
    Teams& teams_;
    VanishedTasks& vanished_;
    const journal::LocationDefinition& location_;
    std::vector<Task> tasks_;  // one for each open team or task
    std::vector<Cancellable> cancellable_;
    std::optional<Spool<uint64_t>::Reader> masters_joins_;
    uint64_t began_ = 0;
    uint64_t joined_ = 0;
};

}  // namespace rankscope::otf2
