#include "tools/report/analysis/step_marks.hpp"

#include <numeric>

#include "tools/report/model/ranking.hpp"

namespace rankscope::report {
namespace {

constexpr uint64_t least_passes = 8;
constexpr size_t most_candidates = 128;
constexpr size_t most_marks = 1 << 14;
// Enough calls to show the pattern of a step.
constexpr uint64_t most_calls_examined = 1 << 18;

bool can_mark(const Row& row) {
    return row.activity == Activity::mpi ? row.role != Role::poll : row.at.name.starts_with("!$omp parallel");
}

// The times between two calls at one site, by powers of two.
struct Pauses {
    std::array<uint64_t, 65> count{};
    std::array<Ticks, 65> time{};

    void add(Ticks pause) {
        ++count[std::bit_width(pause)];
        time[std::bit_width(pause)] += pause;
    }

    // A step may call one site several times in quick succession, as for each neighbour. Those pauses are
    // many, take little time together, and stand well apart from the rest. Gives a length above them, or 0.
    Ticks burst_limit() const {
        const uint64_t all = std::accumulate(count.begin(), count.end(), uint64_t{0});
        const Ticks whole = std::accumulate(time.begin(), time.end(), Ticks{0});
        Ticks limit = 0;
        uint64_t shorter = 0;
        Ticks short_time = 0;
        for (size_t bits = 0; bits + 2 < count.size(); ++bits) {
            shorter += count[bits];
            short_time += time[bits];
            if (short_time > whole / 20) break;
            const uint64_t between = count[bits + 1] + count[bits + 2];
            const uint64_t longer = all - shorter - between;
            if (shorter >= all / 4 && between <= longer / 8 && longer >= least_passes)
                limit = Ticks{2} << bits;
        }
        return limit;
    }
};

struct Candidate {
    Marks marks;
    Pauses pauses{};
    Ticks burst_limit = 0;
    Ticks last_end = 0;

    [[gnu::always_inline]] void add(const TimedCall& call) {
        const Ticks previous = std::exchange(last_end, call.end);
        if (previous != 0 && call.start < previous + burst_limit) return;
        if ((marks.count++ & (marks.stride - 1)) != 0) return;
        if (marks.times.size() == most_marks) {
            totals::thin_out(marks.times);
            marks.times.resize(most_marks / 2);
            marks.stride *= 2;
        }
        marks.times.push_back(call.end);
    }
};

}  // namespace

std::vector<Marks> marks_in_trace(const Tables& tables, const RowMaps& maps, const Report& report,
                                  TimeSpan focus, uint32_t location) {
    const std::vector<RowTotals> rows = tables.rows.all(location);
    const auto passes = [&](const RowTotals& row) {
        if (row.region == none || row.calls_in_focus < least_passes) return 0.0;
        return can_mark(report.rows[maps[location][&row - rows.data()]])
                   ? static_cast<double>(row.calls_in_focus)
                   : 0;
    };
    std::vector<Candidate> candidates;
    candidates.reserve(most_candidates);
    std::vector<Candidate*> by_row(rows.size(), nullptr);
    for (const uint32_t row : largest(rows, passes, most_candidates))
        by_row[row] = &candidates.emplace_back(Candidate{{maps[location][row]}});
    if (candidates.empty()) return {};
    const auto for_each_call = [&](std::span<const Chunk> chunks, auto&& visit) {
        tables.calls.for_each(chunks, [&](const TimedCall& call) {
            if (Candidate* candidate = by_row[call.row()]; candidate != nullptr && focus.holds(call.end))
                visit(*candidate, call);
        });
    };

    const std::span<const Chunk> all = tables.calls.chunks(location);
    const size_t examined =
        all.empty() ? 0 : std::min<size_t>(all.size(), most_calls_examined / all[0].records);
    for_each_call(all.subspan((all.size() - examined) / 2, examined),
                  [](Candidate& candidate, const TimedCall& call) {
                      const Ticks previous = std::exchange(candidate.last_end, call.end);
                      if (previous != 0) candidate.pauses.add(call.start - std::min(call.start, previous));
                  });
    for (Candidate& candidate : candidates) {
        candidate.burst_limit = candidate.pauses.burst_limit();
        candidate.last_end = 0;
    }
    for_each_call(all, [](Candidate& candidate, const TimedCall& call) { candidate.add(call); });

    std::vector<Marks> marks;
    for (Candidate& candidate : candidates) {
        if (candidate.marks.count >= least_passes) marks.push_back(std::move(candidate.marks));
    }
    return marks;
}

std::vector<Marks> marks_in_totals(const Tables& tables, const RowMaps& maps, const Report& report,
                                   uint32_t location) {
    const Definitions& definitions = report.definitions;
    std::optional<totals::Location> stored = definitions.totals->read(definitions.locations[location].id);
    if (!stored) return {};
    std::map<std::pair<uint32_t, uint32_t>, uint32_t> rows;  // by region and site
    auto next = maps[location].begin();
    tables.rows.for_each(location, [&](const RowTotals& row) {
        rows.try_emplace({row.region, row.site}, *next++);
    });
    std::vector<Marks> marks;
    for (totals::Call& call : stored->calls) {
        totals::CallSums& sums = call.sums;
        sums.times.resize(std::min(sums.times.size(), (sums.calls - 1) / sums.stride() + 1));
        const auto row =
            rows.find({definitions.region_ids.at(call.region), definitions.context_ids.find(call.context)});
        if (row == rows.end() || sums.times.size() < least_passes || !std::ranges::is_sorted(sums.times))
            continue;
        if (can_mark(report.rows[row->second]))
            marks.push_back({row->second, sums.calls, sums.stride(), std::move(sums.times)});
    }
    return marks;
}

}  // namespace rankscope::report
