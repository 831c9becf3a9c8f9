#pragma once

#include <algorithm>
#include <cstdint>
#include <tuple>
#include <vector>

#include "writers/journal/records/phases.hpp"

namespace rankscope::walk {

// A call, task, parallel region or phase that has been entered and not left.
struct Frame {
    enum Kind : uint8_t {
        call,
        task,
        as_master,
        as_worker,
        requesting_lock,
        file_call,
        ended_phase,  // the program has ended it within a frame that lies inside it
        phase,
        resumed_phase
    };

    uint32_t site;
    Kind kind;
    uint32_t team_size = 0;  // of a parallel region
    uint64_t since = 0;      // for the sink's own use
    auto fields() { return std::tie(site, kind, team_size, since); }

    bool is_team() const { return kind == as_master || kind == as_worker; }
    bool is_phase() const { return kind >= ended_phase; }
};

// Where a location is after some of its records. Totals keep it in the journal, so it is part of the format.
struct Position {
    std::vector<Frame> open;  // the outermost first
    uint32_t open_teams = 0;
    uint64_t forked_at = 0;           // from a fork until its team begins
    bool next_is_from_pause = false;  // the next MPI record is of a call made while recording was off
    uint32_t masters_phase = journal::no_phase;  // on a worker in a team

    // Nothing is open but phases.
    bool is_between_calls() const { return std::ranges::all_of(open, &Frame::is_phase); }
    bool is_outside() const { return is_between_calls() && forked_at == 0; }
    // If so, an MPI record belongs to the innermost frame.
    bool is_in_call() const { return !open.empty() && !open.back().is_phase() && !next_is_from_pause; }
    // The site of the innermost phase, or of the one around the frame at `depth`.
    uint32_t phase() const { return phase_around(open.size()); }
    uint32_t phase_around(size_t depth) const {
        while (depth > 0 && !open[depth - 1].is_phase()) --depth;
        return depth > 0 ? open[depth - 1].site : masters_phase;
    }
    uint32_t teams_led() const {
        return static_cast<uint32_t>(std::ranges::count(open, Frame::as_master, &Frame::kind));
    }
};

// What is known of the moment at which a frame is entered or left.
enum class Boundary : uint8_t {
    read,          // the thread read its counters
    not_read,      // it read only the clock, or nothing
    masters_join,  // the thread is a worker, and was asleep or spinning when its master ended the team
};

}  // namespace rankscope::walk
