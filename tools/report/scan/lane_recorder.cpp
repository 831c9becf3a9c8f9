#include "tools/report/scan/lane_recorder.hpp"

namespace rankscope::report {
namespace {

// In a whole trace. Beyond them, neighbouring readings are joined, and rows lose the calls around them.
constexpr size_t most_readings = 1 << 23;
constexpr size_t most_states = 1 << 23;
// Smaller chunks are quicker to seek in, but each costs a system call once memory is full.
constexpr size_t intervals_per_chunk = 1024;
constexpr size_t readings_per_chunk = 256;

}  // namespace

LaneRecorder::LaneRecorder(const Plan& plan, Tables& tables, uint32_t location)
    : plan_(plan),
      tables_(tables),
      location_(location),
      intervals_(tables.intervals, location, intervals_per_chunk) {
    const size_t columns = plan.definitions.counter_columns;
    for (size_t column = 0; column < columns; ++column)
        tracks_.push_back({{tables.readings, pair_key(location, column), readings_per_chunk}, {}});
    reading_distance_ = plan.span.length() / most_readings * columns * plan.definitions.locations.size();
}

uint32_t LaneRecorder::look_up(LaneState state) {
    if (states_.size() * plan_.definitions.locations.size() >= most_states &&
        !state_numbers_.contains(pair_key(state.row, state.parent))) {
        state.parent = none;
    }
    const auto [entry, added] = state_numbers_.try_emplace(pair_key(state.row, state.parent), states_.size());
    if (added) states_.push_back(state);
    if (state.row >= last_states_.size()) last_states_.resize(state.row + 1, none);
    return last_states_[state.row] = entry->second;
}

void LaneRecorder::add_reading(size_t column, Ticks time, double total) {
    auto& [writer, pending] = tracks_[column];
    if (!pending) pending = {time, time, total, total};
    // A long interval is kept apart, so that it is not charged with the counts of short ones before it.
    const bool is_due =
        pending->end - pending->begin >= reading_distance_ || time - pending->end >= reading_distance_;
    if (is_due && pending->end > pending->begin) {
        writer.add(*pending);
        pending = {pending->end, time, pending->after, total};
    }
    pending->end = time;
    pending->after = total;
}

void LaneRecorder::finish(Ticks end) {
    while (!open_.empty()) close(end);
    intervals_.finish();
    for (auto& [writer, pending] : tracks_) {
        if (pending && pending->end > pending->begin) writer.add(*pending);
        writer.finish();
    }
    tables_.lane_states.put(location_, states_);
    longest_.write(location_, tables_.longest_rows);
}

void WaitRecorder::add(Ticks begin, Ticks end, uint32_t row, WaitKind kind, uint32_t culprit) {
    longest_.add({begin, end, row, static_cast<uint32_t>(kind), location_, culprit});
    // A thread without work is drawn as idle, and not as waiting.
    if (kind != WaitKind::idle_threads) waits_.add({begin, end, index_of(kind), culprit});
}

void WaitRecorder::finish() {
    waits_.finish();
    longest_.write(location_, tables_.longest_waits);
}

}  // namespace rankscope::report
