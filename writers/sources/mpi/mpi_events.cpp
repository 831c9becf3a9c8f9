#include "writers/sources/mpi/mpi_events.hpp"

namespace rankscope::otf2 {
namespace {

using enum journal::Outcome;

Channel channel_of(const Request& request) {
    return {request.operation.communicator, request.peer, request.tag, request.kind != Request::send};
}

journal::Message message_of(const Request& request) {
    return {request.operation.communicator, static_cast<uint32_t>(request.peer),
            static_cast<uint32_t>(request.tag), request.operation.sent};
}

}  // namespace

void MpiEvents::omit_message() {
    part_.messages_complete = false;
    clock_sampler_.records_omitted();
}

[[gnu::always_inline]] inline bool MpiEvents::can_write(uint32_t communicator) {
    if (is_defined(communicator) && is_in_call()) return true;
    omit_message();
    return false;
}

[[gnu::always_inline]] inline uint32_t MpiEvents::log_message(const journal::Message& message,
                                                              bool is_receive, bool paused) {
    const Channel channel{message.communicator, static_cast<int32_t>(message.peer),
                          static_cast<int32_t>(message.tag), is_receive};
    uint32_t communicator = journal::no_communicator;
    if (paused) {
        requests_.channels.add_paused(channel);
    } else if (can_write(message.communicator)) {
        communicator = requests_.channels.add(channel, part_.contents, part_.message_ranges);
    }
    if (communicator == journal::no_communicator) omit_message();
    return communicator;
}

[[gnu::always_inline]] inline uint32_t MpiEvents::log_send(const journal::Message& message) {
    const uint32_t communicator = log_message(message, false, is_paused());
    if (communicator != journal::no_communicator)
        clock_sampler_.sent(message.communicator, message.peer, writer_.now());
    return communicator;
}

[[gnu::always_inline]] inline uint32_t MpiEvents::log_receive(const journal::Message& message, uint64_t time,
                                                              bool posted_in_pause) {
    const uint32_t communicator = log_message(message, true, is_paused() || posted_in_pause);
    if (communicator != journal::no_communicator)
        clock_sampler_.received(message.communicator, message.peer, time);
    return communicator;
}

void MpiEvents::write(const journal::Sent& record) {
    const journal::Message& message = record.message;
    if (const uint32_t communicator = log_send(message))
        writer_.emit(event::MpiSend, writer_.now(), message.peer, communicator, message.tag, message.bytes);
}

void MpiEvents::write(const journal::Received& record) {
    const auto& [time, message] = record;
    if (const uint32_t communicator = log_receive(message, time.ticks, false))
        writer_.emit(event::MpiRecv, time.ticks, message.peer, communicator, message.tag, message.bytes);
}

void MpiEvents::write(const journal::MatchReceived& record, const Request& match) {
    write(journal::Received{record.time,
                            {match.operation.communicator, record.source, record.tag, record.bytes}});
}

void MpiEvents::add_collective_number() {
    if (requests_.follows_gap()) [[unlikely]]
        collective_number_ = OTF2_UNDEFINED_UINT64;
    if (collective_number_) [[unlikely]]
        writer_.add_attribute(collective_number_attribute, *std::exchange(collective_number_, {}));
}

void MpiEvents::write_access(const journal::WindowChanged& record) {
    using enum journal::WindowChanged::Change;
    if (record.change == create || record.change == fence || record.change == free) add_collective_number();
    windows_.write(record);
}

void MpiEvents::write(const journal::CollectiveDone& record) {
    const auto& [operation, communicator, root, sent, received] = record.collective;
    if (!can_write(communicator)) return;
    clock_sampler_.collective(record.collective, writer_.now(), record.time.ticks);
    writer_.emit(event::MpiCollectiveBegin, writer_.now());
    add_collective_number();
    writer_.emit_with_attributes(event::MpiCollectiveEnd, record.time.ticks, operation, communicator, root,
                                 sent, received);
}

void MpiEvents::write(const journal::CommunicatorsChanged& record) {
    if (!is_in_call()) return;
    if (record.created && record.second != journal::no_communicator)
        clock_sampler_.init(writer_.now(), record.time.ticks);
    const bool is_collective = is_defined(record.over);
    if (is_collective) writer_.emit(event::MpiCollectiveBegin, writer_.now());
    for (uint32_t communicator : {record.first, record.second}) {
        if (!is_defined(communicator)) continue;
        writer_.emit(record.created ? event::CommCreate : event::CommDestroy, record.time.ticks,
                     communicator);
    }
    if (!is_collective) return;
    add_collective_number();
    writer_.emit_with_attributes(
        event::MpiCollectiveEnd, record.time.ticks,
        record.created ? OTF2_COLLECTIVE_OP_CREATE_HANDLE : OTF2_COLLECTIVE_OP_DESTROY_HANDLE, record.over,
        OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

// One call may start several.
void MpiEvents::write(const journal::NeighboursExchanged& record) {
    if (!is_in_call()) return;
    writer_.add_attribute(bytes_sent_attribute, record.sent);
    writer_.add_attribute(bytes_received_attribute, record.received);
}

void MpiEvents::write(const journal::NeighboursMet& record) {
    if (!is_in_call() || !is_defined(record.communicator)) return;
    writer_.add_attribute(communicator_attribute, record.communicator, OTF2_TYPE_COMM);
    writer_.add_attribute(collective_number_attribute, record.number);
    if (part_.contents.mpi.has_group(record.sources))
        writer_.add_attribute(sources_attribute, record.sources, OTF2_TYPE_GROUP);
    if (part_.contents.mpi.has_group(record.destinations))
        writer_.add_attribute(destinations_attribute, record.destinations, OTF2_TYPE_GROUP);
}

void MpiEvents::write(const journal::RecordingSwitched& record) {
    writer_.emit(event::MeasurementOnOff, record.time.ticks,
                 record.on ? OTF2_MEASUREMENT_ON : OTF2_MEASUREMENT_OFF);
}

void MpiEvents::begin(const Request& request, uint64_t returned) {
    switch (request.kind) {
        case Request::send:
            if (const uint32_t communicator = log_send(message_of(request))) {
                writer_.emit(event::MpiIsend, writer_.now(), request.peer, communicator, request.tag,
                             request.operation.sent, request.id);
            } else if (!is_paused() && is_defined(request.operation.communicator)) {
                requests_.omitted.insert(request.id);
            }
            return;
        case Request::receive:
        case Request::partitioned_receive:
            if (can_write(request.operation.communicator))
                writer_.emit(event::MpiIrecvRequest, returned, request.id);
            return;
        case Request::collective:
            if (can_write(request.operation.communicator))
                writer_.emit(event::NonBlockingCollectiveRequest, writer_.now(), request.id);
            return;
        case Request::neighbourhood:
            return write(journal::NeighboursExchanged{request.operation.sent, request.operation.received});
        case Request::window_access:
        case Request::file_access:
            posted_ = is_paused() ? 0 : request.id;
            return;
        case Request::unknown:
            return omit_message();
        case Request::nothing:
            return;
    }
}

void MpiEvents::write(const journal::RequestEnded& record, const Request& request) {
    if (request.kind == Request::send) return end_send(record, request);
    if (request.kind == Request::receive || request.kind == Request::partitioned_receive)
        return end_receive(record, request);
    if (request.kind == Request::collective) return end_collective(record, request);
    if (request.began_in_pause || !is_in_call()) return;
    if (request.kind == Request::window_access)
        windows_.end_request(record.time.ticks, request.object, request.id);
    if (request.kind == Request::file_access) files_.end_request(record, request.object, request.id);
}

void MpiEvents::end_send(const journal::RequestEnded& record, const Request& request) {
    const bool was_omitted =
        request.began_in_pause || (!requests_.omitted.empty() && requests_.omitted.erase(request.id) != 0);
    const bool is_miscounted = record.outcome == cancelled && part_.contents.mpi.has_ever_paused;
    if (record.outcome == failed || is_miscounted) {
        requests_.channels.add_uncertain(channel_of(request));
        omit_message();
    }
    if (was_omitted || record.outcome == failed || !can_write(request.operation.communicator)) return;
    writer_.emit(record.outcome == cancelled ? event::MpiRequestCancelled : event::MpiIsendComplete,
                 record.time.ticks, request.id);
}

void MpiEvents::end_receive(const journal::RequestEnded& record, const Request& request) {
    const uint64_t time = record.time.ticks;
    if (record.outcome == cancelled) {
        if (!request.began_in_pause && can_write(request.operation.communicator))
            writer_.emit(event::MpiRequestCancelled, time, request.id);
        return;
    }
    if (record.outcome != completed) omit_message();
    if (record.outcome == failed || record.outcome == freed)
        return requests_.channels.add_uncertain(channel_of(request));

    const journal::Message message =
        request.kind == Request::partitioned_receive
            ? message_of(request)
            : journal::Message{request.operation.communicator, record.source, record.tag, record.bytes};
    if (const uint32_t communicator = log_receive(message, time, request.began_in_pause)) {
        writer_.emit(event::MpiIrecv, time, message.peer, communicator, message.tag, message.bytes,
                     request.id);
    }
}

void MpiEvents::end_collective(const journal::RequestEnded& record, const Request& request) {
    const auto& [operation, communicator, root, sent, received] = request.operation;
    // A collective cannot be cancelled, and need not fill in its status.
    if (request.began_in_pause || (record.outcome != completed && record.outcome != cancelled))
        return omit_message();
    if (!can_write(communicator)) return;
    if (is_defined(request.object)) writer_.emit(event::CommCreate, record.time.ticks, request.object);
    writer_.add_attribute(collective_number_attribute, request.number);
    writer_.emit_with_attributes(event::NonBlockingCollectiveComplete, record.time.ticks, operation,
                                 communicator, root, sent, received, request.id);
}

}  // namespace rankscope::otf2
