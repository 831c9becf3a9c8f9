#include "writers/sources/files/io_totals.hpp"

namespace rankscope::totals {

using journal::IoOperation;

void IoTotals::take(const journal::IoEnd& record) {
    if (!sums_.sums_everything()) return;
    add_volume(record.site, record.operation, {1, record.bytes});
    add_to_file({record.site, record.handle, false}, ticks_in_call(record.time), record.operation,
                record.bytes);
}

void IoTotals::take(const journal::FoldedIo& record) {
    if (!sums_.sums_everything()) return;
    sums_.add_folded_calls({record.time, record.site, record.begins_batch, record.calls, record.ticks_inside,
                            record.last_return});
    add_volume(record.site, record.operation, {record.calls.value, record.bytes.value});
    add_to_file({record.site, record.handle, false}, record.ticks_inside.value, record.operation,
                record.bytes.value);
}

void IoTotals::add_mpi_call(uint32_t file, journal::Time time, IoOperation operation, uint64_t bytes) {
    if (!sums_.position().is_in_call()) return;
    add_to_file({sums_.position().open.back().site, file, true}, ticks_in_call(time), operation, bytes);
}

uint64_t IoTotals::ticks_in_call(journal::Time end) const {
    return end.ticks - std::min(end.ticks, sums_.position().open.back().since);
}

void IoTotals::add_volume(uint32_t site, IoOperation operation, Amount amount) {
    if (operation != IoOperation::read && operation != IoOperation::write) return;
    CallSums& sums = sums_.at(site);
    sums.volume = operation == IoOperation::read ? Volume::file_read : Volume::file_write;
    sums.moved += amount;
}

void IoTotals::add_to_file(FileSums::Key key, uint64_t ticks, IoOperation operation, uint64_t bytes) {
    if (key.handle == journal::no_io_handle) return;
    files_[key].amount +=
        {ticks, operation == IoOperation::read ? bytes : 0, operation == IoOperation::write ? bytes : 0};
}

}  // namespace rankscope::totals
