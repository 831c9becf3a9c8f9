#pragma once

#include "tools/report/scan/longest_occurrences.hpp"
#include "tools/report/scan/plan.hpp"
#include "tools/report/storage/key_map.hpp"

namespace rankscope::report {

// Writes all of one location's intervals for the timeline, with the calls around each, and its counters.
class LaneRecorder {
public:
    LaneRecorder(const Plan& plan, Tables& tables, uint32_t location);

    // `stack` has the open calls, each with its `begin` and `row`.
    void add(Ticks begin, Ticks end, uint32_t row, const auto& stack) {
        while (!open_.empty() &&
               (open_.size() > stack.size() || open_.back().row != stack[open_.size() - 1].row ||
                open_.back().begin != stack[open_.size() - 1].begin)) {
            close(begin);
        }
        while (open_.size() < stack.size()) {
            const auto& frame = stack[open_.size()];
            open_.push_back({frame.begin, frame.row, state_of(frame.row)});
        }
        const uint64_t bytes = std::exchange(bytes_, 0);
        if (end == begin) return;
        const bool is_call = !open_.empty() && open_.back().row == row;
        if (!is_call) longest_.add({begin, end, row, none, location_, none});
        intervals_.add({begin, end, is_call ? open_.back().state : state_of(row), bytes});
    }
    // They belong to the next interval.
    void add_bytes(uint64_t bytes) { bytes_ += bytes; }
    void add_reading(size_t column, Ticks time, double total);
    void finish(Ticks end);

private:
    struct OpenCall {
        Ticks begin;
        uint32_t row;
        uint32_t state;
    };
    struct Track {
        SeriesWriter<Reading> writer;
        std::optional<Reading> pending;
    };

    void close(Ticks end) {
        longest_.add({plan_.chosen.clamp(open_.back().begin), end, open_.back().row, none, location_, none});
        open_.pop_back();
    }
    uint32_t state_of(uint32_t row) {
        const uint32_t parent = open_.empty() ? none : open_.back().state;
        if (row < last_states_.size() && last_states_[row] != none &&
            states_[last_states_[row]].parent == parent)
            return last_states_[row];
        return look_up({row, parent});
    }
    uint32_t look_up(LaneState state);

    const Plan& plan_;
    Tables& tables_;
    uint32_t location_;
    SeriesWriter<LaneInterval> intervals_;
    uint64_t bytes_ = 0;
    std::vector<OpenCall> open_;
    std::vector<LaneState> states_;
    KeyMap<uint32_t> state_numbers_;
    std::vector<uint32_t> last_states_;  // by row
    LongestOccurrences longest_;
    std::vector<Track> tracks_;  // by column
    Ticks reading_distance_;
};

// Writes one location's waits for the timeline.
class WaitRecorder {
public:
    WaitRecorder(const Plan& plan, Tables& tables, uint32_t location)
        : tables_(tables), location_(location), waits_(tables.wait_intervals, location, plan.chunk_records) {}

    void add(Ticks begin, Ticks end, uint32_t row, WaitKind kind, uint32_t culprit);
    void finish();

private:
    Tables& tables_;
    uint32_t location_;
    SeriesWriter<WaitInterval> waits_;
    LongestOccurrences longest_;
};

}  // namespace rankscope::report
