#pragma once

#include "writers/otf2/events/location_writer.hpp"
#include "writers/sources/openmp/teams.hpp"
#include "writers/sources/openmp/vanished_tasks.hpp"

namespace rankscope::otf2 {

// Writes the task records of one location.
class TaskEvents {
public:
    TaskEvents(LocationWriter& writer, Teams& teams, VanishedTasks& vanished, uint32_t location)
        : writer_(writer), teams_(teams), vanished_(vanished), location_(location) {}

    void operator()(const journal::TaskCreate& record);
    void operator()(const journal::TaskBegin& record);
    void operator()(const journal::TaskEnd& record);
    void operator()(const journal::TaskDiscard& record);

    // Just before the innermost team ends: completes its tasks that were cancelled before they began.
    void end_vanished_tasks(uint64_t time);

private:
    // The generations that this location has created in one team, and that may never begin.
    struct Uncertain {
        size_t team_depth;
        uint32_t first;
        uint32_t last;
    };

    // Nothing if the creator is not in the team, as when records were lost.
    std::optional<LocationWriter::Task> identify(journal::TaskId task);

    LocationWriter& writer_;
    Teams& teams_;
    VanishedTasks& vanished_;
    uint32_t location_;
    std::vector<Uncertain> uncertain_;
};

}  // namespace rankscope::otf2
