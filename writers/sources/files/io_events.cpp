#include "writers/sources/files/io_events.hpp"

#include "writers/otf2/events/folded_calls.hpp"

namespace rankscope::otf2 {

using journal::IoOperation;

void IoEvents::take(const journal::IoEnd& record) {
    const auto& handles = part_.contents.io_handles;
    if (record.handle >= handles.size() || handles[record.handle].id == journal::no_io_handle) return;
    const journal::IoHandleDefinition& definition = handles[record.handle];
    const uint32_t handle = part_.first_io_handle() + record.handle;
    const uint64_t end = record.time.ticks;
    if (record.opens) {
        const OTF2_IoStatusFlag status =
            definition.appends ? OTF2_IO_STATUS_FLAG_APPEND : OTF2_IO_STATUS_FLAG_NONE;
        writer_.emit(event::IoCreateHandle, record.operation == IoOperation::none ? end : writer_.now(),
                     handle, definition.mode, OTF2_IoCreationFlag{OTF2_IO_CREATION_FLAG_NONE}, status);
    }
    if (record.operation == IoOperation::none) return;
    if (record.operation == IoOperation::close) return writer_.emit(event::IoDestroyHandle, end, handle);

    const OTF2_IoOperationMode mode = record.operation == IoOperation::read    ? OTF2_IO_OPERATION_MODE_READ
                                      : record.operation == IoOperation::write ? OTF2_IO_OPERATION_MODE_WRITE
                                                                               : OTF2_IO_OPERATION_MODE_FLUSH;
    constexpr uint64_t id = 0;  // a location has one operation in progress at most
    writer_.emit(event::IoOperationBegin, writer_.now(), handle, mode,
                 OTF2_IoOperationFlag{OTF2_IO_OPERATION_FLAG_NONE}, record.bytes, id);
    writer_.emit(event::IoOperationComplete, end, handle, record.bytes, id);
}

void IoEvents::take(const journal::FoldedIo& record) {
    if (record.begins_batch) end_io_batch();
    batch_.push_back(record);
}

void IoEvents::write_batch() {
    auto write_operation = [&](const journal::FoldedIo& calls, uint64_t end) {
        take(journal::IoEnd{{end}, calls.site, calls.operation, false, calls.handle, calls.bytes.value});
    };
    write_folded_calls(writer_, part_, std::exchange(batch_, {}), walk::Boundary::not_read, write_operation);
}

}  // namespace rankscope::otf2
