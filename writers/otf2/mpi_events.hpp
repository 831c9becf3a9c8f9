#pragma once

#include "writers/otf2/requests.hpp"
#include "writers/otf2/timeline.hpp"

namespace rankscope::otf2 {

// Writes the MPI records of one location.
class MpiEvents {
public:
    MpiEvents(Timeline& timeline, Part& part, Requests& requests)
        : timeline_(timeline), part_(part), requests_(requests) {}

    void operator()(const journal::Sent& record);
    void operator()(const journal::Received& record);
    void operator()(const journal::CollectiveDone& record);
    void operator()(const journal::CommunicatorsChanged& record);
    void operator()(const journal::SendPosted& record);
    void operator()(const journal::ReceivePosted& record);
    void operator()(const journal::CollectivePosted& record);
    void operator()(const journal::NothingPosted& record) { requests_.resolve(record); }
    void operator()(const journal::RequestEnded& record);
    void operator()(const journal::MessageOmitted&) { part_.messages_complete = false; }

private:
    bool is_defined(uint32_t communicator) const;
    // False if a record on this communicator must be left out, which the archive then says.
    bool can_write(uint32_t communicator);

    Timeline& timeline_;
    Part& part_;
    Requests& requests_;
};

}  // namespace rankscope::otf2
