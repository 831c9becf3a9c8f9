#pragma once

#include "writers/sources/openmp/locks.hpp"
#include "writers/sources/openmp/tasks.hpp"

namespace rankscope::otf2 {

// Writes the OpenMP records of one location.
class OpenMpEvents : public TaskEvents, public LockEvents {
public:
    OpenMpEvents(LocationWriter& writer, Teams& teams, VanishedTasks& vanished, LockOrder& lock_order,
                 const journal::LocationDefinition& location);

    using LockEvents::operator();
    using TaskEvents::operator();
    void operator()(const journal::Fork& record);
    void operator()(const journal::TeamBegin& record);
    void operator()(const journal::TeamArrive& record);
    void operator()(const journal::Join& record);

    // If this is a worker and its master has ended its team by `time`, closes the team.
    void close_joined_team(uint64_t time);

private:
    uint32_t open_forks() const;

    LocationWriter& writer_;
    Teams& teams_;
    const journal::LocationDefinition& location_;
    std::optional<Spool<uint64_t>::Reader> masters_joins_;
    uint64_t began_ = 0;
    uint64_t joined_ = 0;
};

}  // namespace rankscope::otf2
