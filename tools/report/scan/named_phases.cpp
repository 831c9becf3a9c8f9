// The part of Profiler that follows the phases that the program has named.

#include "tools/report/model/phases.hpp"
#include "tools/report/scan/profiler.hpp"

namespace rankscope::report {

void Profiler::begin_masters_phase(uint32_t site) {
    if (stack_.empty()) masters_phase_ = site;
}

// A call has a row for each phase that makes it, which must not bring a thread to the limit of its rows.
uint32_t Profiler::phase_for_new_row(uint32_t phase) {
    constexpr size_t most_rows = 1 << 18;
    if (rows_.size() < most_rows) return phase;
    if (phase != none) totals_.lacks_phases = 1;
    return none;
}

// Totals have a call's sums for all phases together, but its segments tell each phase's share.
void Profiler::divide_calls_among_phases(const totals::Location& stored) {
    struct Part {
        uint64_t calls = 0;
        Ticks time = 0;
    };
    std::map<uint32_t, std::map<uint32_t, Part>> by_call_and_phase;
    for (const totals::Segment& segment : stored.segments) {
        if (segment.key.inside == none) continue;
        Part& part = by_call_and_phase[segment.key.inside][phase_of(stored, segment.key)];
        part.calls += segment.key.from == enter_point(segment.key.inside) ? segment.count : 0;
        part.time += segment.ticks;
    }
    for (const auto& [call, parts] : by_call_and_phase) {
        Ticks time_left = 0;
        for (const auto& [phase, part] : parts) time_left += part.time;
        const uint32_t from = row_of(stored, call, false);
        for (const auto& [phase, part] : parts) {
            const uint32_t to = row_of(stored, call, false, phase);
            const auto move = [&](uint64_t RowTotals::*field, uint64_t amount) {
                amount = std::min(amount, rows_[from].*field);
                rows_[from].*field -= amount;
                rows_[to].*field += amount;
            };
            const double share = ratio(part.time, std::exchange(time_left, time_left - part.time));
            move(&RowTotals::calls, part.calls);
            move(&RowTotals::inclusive, std::llround(share * static_cast<double>(rows_[from].inclusive)));
        }
    }
    if (plan_.chosen_phases.empty()) return;
    totals_.volume = {};
    totals_.sizes = {};
}

void Profiler::finish_phases() {
    const Definitions& definitions = plan_.definitions;
    for (size_t index = 0; index < rows_.size(); ++index) {
        RowTotals& row = rows_[index];
        // The time of a phase that lies within itself counts once.
        if (row.region != none && row.site != none && definitions.regions[row.region].role == Role::phase &&
            std::ranges::count(phases_at(definitions, definitions.sites[row.site].caller), row.region) != 0)
            row.inclusive = 0;
        if (plan_.covers_phase(row.phase)) continue;
        row.calls = row.inclusive = row.exclusive = row.bytes = row.calls_in_focus = row.in_focus = 0;
        const size_t columns = counts_.size() / rows_.size();
        std::fill_n(counts_.begin() + static_cast<ptrdiff_t>(index * columns), columns, 0);
    }
}

}  // namespace rankscope::report
