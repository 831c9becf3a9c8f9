#include "writers/otf2/mpi_events.hpp"

namespace rankscope::otf2 {

void MpiEvents::omit_message() {
    part_.messages_complete = false;
    clock_sampler_.records_omitted();
}

bool MpiEvents::is_defined(uint32_t communicator) const {
    const auto& defined = part_.contents.mpi.communicators;
    return communicator < defined.size() && defined[communicator].id != journal::no_communicator;
}

bool MpiEvents::can_write(uint32_t communicator) {
    if (is_defined(communicator) && timeline_.is_in(Timeline::Open::region)) return true;
    omit_message();
    return false;
}

void MpiEvents::operator()(const journal::Sent& record) {
    const auto& [communicator, peer, tag, bytes] = record.message;
    if (!can_write(communicator)) return;
    clock_sampler_.sent(communicator, peer, timeline_.now());
    timeline_.emit(OTF2_EvtWriter_MpiSend, timeline_.now(), peer, communicator, tag, bytes);
}

void MpiEvents::operator()(const journal::Received& record) {
    const auto& [communicator, peer, tag, bytes] = record.message;
    if (!can_write(communicator)) return;
    clock_sampler_.received(communicator, peer, record.time.ticks);
    timeline_.emit(OTF2_EvtWriter_MpiRecv, record.time.ticks, peer, communicator, tag, bytes);
}

void MpiEvents::operator()(const journal::CollectiveDone& record) {
    const auto& [operation, communicator, root, sent, received] = record.collective;
    if (!can_write(communicator)) return;
    clock_sampler_.collective(record.collective, timeline_.now(), record.time.ticks);
    timeline_.emit(OTF2_EvtWriter_MpiCollectiveBegin, timeline_.now());
    timeline_.emit(OTF2_EvtWriter_MpiCollectiveEnd, record.time.ticks, operation, communicator, root, sent,
                   received);
}

void MpiEvents::operator()(const journal::CommunicatorsChanged& record) {
    if (!timeline_.is_in(Timeline::Open::region)) return;
    if (record.created && record.second != journal::no_communicator)
        clock_sampler_.init(timeline_.now(), record.time.ticks);
    const bool is_collective = is_defined(record.over);
    if (is_collective) timeline_.emit(OTF2_EvtWriter_MpiCollectiveBegin, timeline_.now());
    for (uint32_t communicator : {record.first, record.second}) {
        if (!is_defined(communicator)) continue;
        timeline_.emit(record.created ? OTF2_EvtWriter_CommCreate : OTF2_EvtWriter_CommDestroy,
                       record.time.ticks, communicator);
    }
    if (!is_collective) return;
    timeline_.emit(OTF2_EvtWriter_MpiCollectiveEnd, record.time.ticks,
                   record.created ? OTF2_COLLECTIVE_OP_CREATE_HANDLE : OTF2_COLLECTIVE_OP_DESTROY_HANDLE,
                   record.over, OTF2_COLLECTIVE_ROOT_NONE, 0, 0);
}

void MpiEvents::operator()(const journal::SendPosted& record) {
    const uint64_t id = requests_.resolve(record).id;
    const auto& [communicator, peer, tag, bytes] = record.message;
    if (can_write(communicator)) {
        clock_sampler_.sent(communicator, peer, timeline_.now());
        timeline_.emit(OTF2_EvtWriter_MpiIsend, timeline_.now(), peer, communicator, tag, bytes, id);
    }
}

void MpiEvents::operator()(const journal::ReceivePosted& record) {
    const uint64_t id = requests_.resolve(record).id;
    if (can_write(record.communicator)) timeline_.emit(OTF2_EvtWriter_MpiIrecvRequest, record.time.ticks, id);
}

void MpiEvents::operator()(const journal::CollectivePosted& record) {
    const uint64_t id = requests_.resolve(record).id;
    if (can_write(record.collective.communicator)) {
        timeline_.emit(OTF2_EvtWriter_NonBlockingCollectiveRequest, timeline_.now(), id);
    }
}

void MpiEvents::operator()(const journal::RequestEnded& record) {
    const Request request = requests_.resolve(record);
    const auto& [operation, communicator, root, sent, received] = request.operation;
    if (request.kind == Request::nothing || !can_write(communicator)) return;

    const uint64_t time = record.time.ticks;
    using enum journal::Outcome;
    if (record.outcome == cancelled) {
        timeline_.emit(OTF2_EvtWriter_MpiRequestCancelled, time, request.id);
    } else if (request.kind == Request::send && record.outcome != failed) {
        timeline_.emit(OTF2_EvtWriter_MpiIsendComplete, time, request.id);
    } else if (record.outcome != completed) {
        omit_message();  // whether a message moved is not known
    } else if (request.kind == Request::receive) {
        clock_sampler_.received(communicator, record.source, time);
        timeline_.emit(OTF2_EvtWriter_MpiIrecv, time, record.source, communicator, record.tag, record.bytes,
                       request.id);
    } else {
        if (is_defined(request.creates)) timeline_.emit(OTF2_EvtWriter_CommCreate, time, request.creates);
        timeline_.emit(OTF2_EvtWriter_NonBlockingCollectiveComplete, time, operation, communicator, root,
                       sent, received, request.id);
    }
}

}  // namespace rankscope::otf2
