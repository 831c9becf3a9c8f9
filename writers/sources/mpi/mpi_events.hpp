#pragma once

#include "writers/sources/mpi/file_events.hpp"
#include "writers/sources/mpi/requests.hpp"
#include "writers/sources/mpi/window_events.hpp"

namespace rankscope::otf2 {

// Writes the MPI records of one location.
class MpiEvents {
public:
    MpiEvents(LocationWriter& writer, Part& part, Requests& requests, ClockSampler& clock_sampler)
        : writer_(writer), part_(part), requests_(requests), clock_sampler_(clock_sampler) {}

    template <typename Record>
    requires(journal::MpiRecords::has<Record>) void take(const Record& record) {
        if constexpr (ConcernsRequest<Record>) {
            write(record, requests_.resolve(record, is_paused()));
        } else if constexpr (requires { write(record); }) {
            write(record);
        } else if (is_in_call()) {
            write_access(record);
        }
    }

private:
    void write(const journal::Sent& record);
    void write(const journal::Received& record);
    void write(const journal::CollectiveDone& record);
    void write(const journal::CommunicatorsChanged& record);
    void write(const journal::NeighboursExchanged& record);
    void write(const journal::NeighboursMet& record);
    void write(const journal::RecordingSwitched& record);
    void write(const journal::SessionsChanged&) {}
    void write(const journal::MessageOmitted&) { omit_message(); }
    void write(const journal::CollectiveNumber& record) { collective_number_ = record.number; }

    // For the records that begin a request.
    void write(const auto& record, const Request& request) { begin(request, record.time.ticks); }
    void write(const journal::RequestPrepared&, const Request&) {}
    void write(const journal::MatchReceived& record, const Request& match);
    void write(const journal::RequestEnded& record, const Request& request);

    void write_access(const journal::WindowAccessed& record) {
        windows_.write(record, std::exchange(posted_, 0));
    }
    void write_access(const journal::WindowChanged& record);
    void write_access(const journal::FileAccessBegun& record) {
        files_.write(record, std::exchange(posted_, 0));
    }
    void write_access(const auto& record) { files_.write(record); }

    void begin(const Request& request, uint64_t returned);
    void end_send(const journal::RequestEnded& record, const Request& request);
    void end_receive(const journal::RequestEnded& record, const Request& request);
    void end_collective(const journal::RequestEnded& record, const Request& request);
    // These two give the communicator id to write a send or a receive with, or none if it must be left out.
    uint32_t log_send(const journal::Message& message);
    uint32_t log_receive(const journal::Message& message, uint64_t time, bool posted_in_pause);
    uint32_t log_message(const journal::Message& message, bool is_receive, bool paused);

    // For the end of a blocking collective, which must be written next.
    void add_collective_number();
    void omit_message();
    bool is_defined(uint32_t communicator) const { return part_.contents.mpi.has_communicator(communicator); }
    bool is_in_call() const { return writer_.position().is_in_call(); }
    bool is_paused() const { return writer_.position().next_is_from_pause; }
    // False if a record on this communicator must be left out, which the archive then says.
    bool can_write(uint32_t communicator);

    LocationWriter& writer_;
    Part& part_;
    Requests& requests_;
    ClockSampler& clock_sampler_;  // must hear of every message that is written, and of any that is left out
    WindowEvents windows_{writer_, part_.contents.mpi};
    FileEvents files_{writer_, part_.contents.mpi};
    std::optional<uint64_t> collective_number_;
    uint64_t posted_ = 0;  // the request of the transfer that comes next
};

}  // namespace rankscope::otf2
