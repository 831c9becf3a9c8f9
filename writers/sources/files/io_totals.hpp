#pragma once

#include "writers/totals/accumulator.hpp"

namespace rankscope::totals {

// Sums up the time and the bytes of one location's calls on each file, those of MPI-IO too.
class IoTotals {
public:
    explicit IoTotals(Accumulator& sums) : sums_(sums) {}

    void take(const journal::IoEnd& record);
    void take(const journal::FoldedIo& record);

    // For the record of an MPI call on the file with that resource id, which has returned at `time`.
    void add_mpi_call(uint32_t file, journal::Time time, journal::IoOperation operation, uint64_t bytes);

private:
    uint64_t ticks_in_call(journal::Time end) const;
    void add_volume(uint32_t site, journal::IoOperation operation, Amount amount);
    void add_to_file(FileSums::Key key, uint64_t ticks, journal::IoOperation operation, uint64_t bytes);

    Accumulator& sums_;
    walk::KeyedList<FileSums> files_{sums_.state().files};
};

}  // namespace rankscope::totals
