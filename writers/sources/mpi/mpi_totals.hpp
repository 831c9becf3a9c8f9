#pragma once

#include <functional>

#include "writers/sources/files/io_totals.hpp"

namespace rankscope::totals {

// Sums up what one location's MPI calls moved.
class MpiTotals {
public:
    // Gives the group that a communicator's peers are ranks of, or 0.
    using PeerGroup = std::function<uint32_t(uint32_t communicator)>;

    MpiTotals(Accumulator& sums, IoTotals& files, PeerGroup peer_group)
        : sums_(sums), files_(files), peer_group_(std::move(peer_group)) {}

    void take(const journal::CommunicatorsChanged& record);
    void take(const journal::SessionsChanged& record) { start_or_end(record.are_open, record.time); }
    void take(const journal::RecordingSwitched& record) {
        sums_.switch_recording(record.time.ticks, record.on);
    }

    template <typename Record>
    requires(journal::MpiRecords::has<Record>) [[gnu::always_inline]] void take(const Record& record) {
        if (sums_.sums_everything()) count(record);
    }

private:
    void count(const journal::Sent& record) { send(record.message); }
    void count(const journal::SendPosted& record) { send(record.message); }
    void count(const journal::CollectiveDone& record) { move(Volume::collective, record.collective.sent); }
    void count(const journal::CollectivePosted& record);
    void count(const journal::RequestPrepared& record) { persistent_.prepare(record) = record; }
    void count(const journal::RequestStarted& record);
    void count(const journal::RequestFreed& record) { persistent_.free(record); }
    void count(const journal::WindowAccessed& record);
    void count(const journal::FileAccessBegun& record);
    void count(const journal::OneOf<journal::FileOpened, journal::FileDropped> auto& record) {
        files_.add_mpi_call(record.file, record.time, journal::IoOperation::none, 0);
    }
    void count(const journal::FoldedPolls& record) { sums_.add_folded_calls(record); }
    void count(const journal::FoldedCounter& record) { sums_.add_folded_counter(record); }

    // Bytes count where they are sent or asked for, and these records have none such.
    void count(
        journal::OneOf<journal::Received, journal::ReceivePosted, journal::NothingPosted,
                       journal::RequestEnded, journal::MessageOmitted, journal::MessageMatched,
                       journal::MatchReceived, journal::MatchPosted, journal::NeighboursExchanged,
                       journal::NeighboursMet, journal::TransferPosted, journal::WindowChanged,
                       journal::FileSought, journal::FileAccessEnded, journal::CollectiveNumber> auto) {}

    void start_or_end(bool starts, journal::Time time);
    void send(const journal::Message& message);
    void move(Volume volume, uint64_t bytes);

    Accumulator& sums_;
    IoTotals& files_;
    State& totals_ = sums_.state();
    PeerGroup peer_group_;
    std::pair<uint32_t, uint32_t> last_peer_group_{};
    walk::KeyedList<PeerSums> peers_{totals_.peers};
    PersistentRequests persistent_{totals_.persistent};
};

}  // namespace rankscope::totals
