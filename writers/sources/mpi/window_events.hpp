#pragma once

#include "writers/otf2/events/location_writer.hpp"

namespace rankscope::otf2 {

// Writes the one-sided communication of one location.
class WindowEvents {
public:
    WindowEvents(LocationWriter& writer, const journal::MpiContents& mpi) : writer_(writer), mpi_(mpi) {}

    // `request` is 0 for an access that has none.
    void write(const journal::WindowAccessed& record, uint64_t request);
    void write(const journal::WindowChanged& record);
    void end_request(uint64_t time, uint32_t window, uint64_t request);

private:
    // All accesses to one target that are waiting for the same synchronisation share an id.
    struct Pending {
        uint64_t id = 0;
        bool done_locally = false;
    };
    struct Window {
        std::map<uint32_t, Pending> pending_by_target;
        uint32_t origins = 0;  // the groups of the open epochs
        uint32_t targets = 0;
    };
    enum Reach : bool { locally, remotely };

    void complete(const journal::WindowChanged& record, uint32_t target, Reach reach);
    void collective(const journal::WindowChanged& record, OTF2_CollectiveOp operation,
                    OTF2_RmaSyncLevel level);
    void synchronise_with(uint32_t group, const journal::WindowChanged& record, OTF2_RmaSyncLevel level);

    LocationWriter& writer_;
    const journal::MpiContents& mpi_;
    std::map<uint32_t, Window> windows_;
    uint64_t next_id_ = uint64_t{1} << 48;  // above those of requests
};

}  // namespace rankscope::otf2
