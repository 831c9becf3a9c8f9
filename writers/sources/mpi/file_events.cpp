#include "writers/sources/mpi/file_events.hpp"

namespace rankscope::otf2 {
namespace {

// An id need only differ from those of the other accesses that are in progress on the handle.
constexpr uint64_t blocking_id = 0;
constexpr uint64_t split_id = uint64_t{1} << 48;

}  // namespace

void FileEvents::write(const journal::FileOpened& record) {
    const auto& [time, file, mode, creation, status] = record;
    if (is_open_file(file)) writer_.emit(event::IoCreateHandle, time.ticks, file, mode, creation, status);
}

void FileEvents::write(const journal::FileDropped& record) {
    const auto& [time, file, deleted] = record;
    if (deleted && mpi_.has_resource(file, journal::ResourceDefinition::deleted_file))
        writer_.emit(event::IoDeleteFile, time.ticks, mpi_io_paradigm, file);
    if (!deleted && is_open_file(file)) writer_.emit(event::IoDestroyHandle, time.ticks, file);
}

void FileEvents::write(const journal::FileSought& record) {
    const auto& [time, file, offset, whence, position] = record;
    if (is_open_file(file)) writer_.emit(event::IoSeek, time.ticks, file, offset, whence, position);
}

void FileEvents::write(const journal::FileAccessBegun& record, uint64_t request) {
    const auto& [time, file, mode, flags, offset, bytes] = record;
    if (!is_open_file(file)) return;
    const bool blocks = (flags & OTF2_IO_OPERATION_FLAG_NON_BLOCKING) == 0;
    const uint64_t id = blocks ? blocking_id : request != 0 ? request : split_id;
    if (offset != journal::FileAccessBegun::no_offset) writer_.add_attribute(offset_attribute, offset);
    writer_.emit_with_attributes(event::IoOperationBegin, writer_.now(), file, mode, flags, bytes, id);
    if (!blocks) writer_.emit(event::IoOperationIssued, time.ticks, file, id);
}

void FileEvents::write(const journal::FileAccessEnded& record) {
    const auto& [time, file, was_split, bytes] = record;
    if (!is_open_file(file)) return;
    writer_.emit(event::IoOperationComplete, time.ticks, file, bytes, was_split ? split_id : blocking_id);
}

void FileEvents::end_request(const journal::RequestEnded& record, uint32_t file, uint64_t request) {
    if (!is_open_file(file)) return;
    // No library cancels an access, but Open MPI leaves that flag of the status uninitialised.
    const bool is_known =
        record.outcome == journal::Outcome::completed || record.outcome == journal::Outcome::cancelled;
    writer_.emit(event::IoOperationComplete, record.time.ticks, file,
                 is_known ? record.bytes : OTF2_UNDEFINED_UINT64, request);
}

}  // namespace rankscope::otf2
