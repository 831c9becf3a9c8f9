#pragma once

#include "writers/journal/records/phases.hpp"
#include "writers/otf2/events/location_writer.hpp"

namespace rankscope::otf2 {

// Writes phases as regions, and notes those that the program did not end where it began them.
class PhaseEvents {
public:
    PhaseEvents(LocationWriter& writer, journal::Contents& contents) : writer_(writer), contents_(contents) {}

    void enter_phase(uint64_t time, const walk::Frame& phase, walk::Boundary boundary);
    void leave_phase(uint64_t time, const walk::Frame& phase, walk::Boundary boundary);
    // Before the Enter of a parallel region.
    void name_masters_phase();
    // For a phase that is not open any more.
    void take(const journal::PhaseEnd& record);
    // For a process that has exited.
    void note_open_phases();

private:
    void note(uint32_t phase, std::string_view fault);

    LocationWriter& writer_;
    journal::Contents& contents_;
};

}  // namespace rankscope::otf2
