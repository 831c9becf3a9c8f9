#include "writers/sources/mpi/mpi_totals.hpp"

#include <otf2/OTF2_Events.h>

namespace rankscope::totals {

// Only MPI_Init and MPI_Finalize change two communicators at once.
void MpiTotals::take(const journal::CommunicatorsChanged& record) {
    if (record.second != journal::no_communicator) start_or_end(record.created, record.time);
}

// With sessions there may be several of each. The phase is from the first start to the last end.
void MpiTotals::start_or_end(bool starts, journal::Time time) {
    if (starts) {
        if (totals_.init_end == 0) totals_.init_end = time.ticks;
        totals_.finalize_begin = 0;
    } else {
        totals_.finalize_begin =
            totals_.position.is_between_calls() ? totals_.now : totals_.position.open.back().since;
    }
}

void MpiTotals::send(const journal::Message& message) {
    if (!totals_.position.is_in_call()) return;
    if (message.communicator != last_peer_group_.first) {
        last_peer_group_ = {message.communicator, peer_group_(message.communicator)};
    }
    if (last_peer_group_.second == 0) return;
    const uint32_t site = totals_.position.open.back().site;
    sums_.at(site).messages.add(message.bytes);
    peers_[{site, last_peer_group_.second, message.peer}].amount.add(message.bytes);
    const auto bits = static_cast<size_t>(std::bit_width(message.bytes));
    if (bits >= totals_.sizes.size()) totals_.sizes.resize(bits + 1);
    totals_.sizes[bits].add(message.bytes);
}

void MpiTotals::move(Volume volume, uint64_t bytes) {
    if (!totals_.position.is_in_call()) return;
    CallSums& sums = sums_.at(totals_.position.open.back().site);
    sums.volume = volume;
    sums.moved.add(bytes);
}

void MpiTotals::count(const journal::CollectivePosted& record) {
    if (record.creates == journal::no_communicator) move(Volume::collective, record.collective.sent);
}

void MpiTotals::count(const journal::RequestStarted& record) {
    const journal::RequestPrepared* request = persistent_.start(record);
    if (request == nullptr) return void(++totals_.unknown_starts);
    const journal::Collective& operation = request->operation;
    if (request->action == journal::RequestPrepared::send)
        send({operation.communicator, static_cast<uint32_t>(request->peer), 0, operation.sent});
    if (request->action == journal::RequestPrepared::collective) move(Volume::collective, operation.sent);
}

void MpiTotals::count(const journal::WindowAccessed& record) {
    using enum journal::WindowAccessed::Access;
    move(record.access == put   ? Volume::put
         : record.access == get ? Volume::get
                                : Volume::atomic,
         record.sent + record.received);
}

void MpiTotals::count(const journal::FileAccessBegun& record) {
    const bool reads = record.mode == OTF2_IO_OPERATION_MODE_READ;
    files_.add_mpi_call(record.file, record.time,
                        reads ? journal::IoOperation::read : journal::IoOperation::write, record.bytes);
    if (record.mode != OTF2_IO_OPERATION_MODE_FLUSH)
        move(reads ? Volume::file_read : Volume::file_write, record.bytes);
}

}  // namespace rankscope::totals
