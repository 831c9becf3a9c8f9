#pragma once

#include "writers/otf2/requests.hpp"
#include "writers/otf2/timeline.hpp"

namespace rankscope::otf2 {

// Writes the MPI records of one location.
class MpiEvents {
public:
    MpiEvents(Timeline& timeline, Part& part, Requests& requests, ClockSampler& clock_sampler)
        : timeline_(timeline), part_(part), requests_(requests), clock_sampler_(clock_sampler) {}

    void operator()(const journal::Sent& record);
    void operator()(const journal::Received& record);
    void operator()(const journal::CollectiveDone& record);
    void operator()(const journal::CommunicatorsChanged& record);
    void operator()(const journal::SendPosted& record);
    void operator()(const journal::ReceivePosted& record);
    void operator()(const journal::CollectivePosted& record);
    void operator()(const journal::NothingPosted& record) { requests_.resolve(record); }
    void operator()(const journal::RequestEnded& record);
    void operator()(const journal::MessageOmitted&) { omit_message(); }

private:
    void omit_message();
    bool is_defined(uint32_t communicator) const;
    // False if a record on this communicator must be left out, which the archive then says.
    bool can_write(uint32_t communicator);

    Timeline& timeline_;
    Part& part_;
    Requests& requests_;
    ClockSampler& clock_sampler_;  // must hear of every message that is written, and of any that is left out
};

}  // namespace rankscope::otf2
