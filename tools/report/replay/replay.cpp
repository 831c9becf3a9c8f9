#include "tools/report/replay/replay.hpp"

#include <queue>

#include "tools/report/replay/call_stream.hpp"
#include "tools/report/replay/history.hpp"

namespace rankscope::report {
namespace {

// Added to a time, it puts that before all others.
constexpr double long_ago = -1e30;
constexpr size_t most_remembered_calls = 1 << 17;
constexpr unsigned most_nesting = 1000;

double ticks(Ticks count) {
    return static_cast<double>(static_cast<int64_t>(count));
}

// What the scenarios do to a call, in a form that needs no branches.
struct Effect {
    std::array<Lanes, 3> ignored;  // by Dependency::Kind: 0 or `long_ago`
    Lanes own_time = 1;
    Lanes shortened;
    Lanes pooled;
};

struct Rank {
    Rank(const Plan& plan, const Tables& tables, uint32_t location, size_t remembered)
        : calls(plan, tables, location), history(remembered) {}

    CallStream calls;
    History history;
    std::vector<const Effect*> effects;  // by the location's row
    Lanes cut;
    Lanes shares;  // 1 where it is one of the sharers
    TimeSpan span;

    // The call that it has entered, and not left.
    TimeSpan call{0, 0};
    const Effect* effect = nullptr;
    bool is_done = false;
    bool is_leaving = false;
    bool has_partners = false;
    const Dependency* collective = nullptr;
    // Set by the first member to leave the collective: when the last one came.
    bool is_complete = false;
    Ticks completed = 0;
    Lanes completed_in_replay;
    Lanes arrived_in_replay;
};

// The ranks leave their calls in the order in which they did in the run, so whatever a call depends on has
// been replayed shortly before.
class Replay {
public:
    Replay(const Plan& plan, const Tables& tables, const RowMaps& maps, TimeSpan focus,
           std::span<const Scenario> scenarios)
        : definitions_(plan.definitions), scenarios_(scenarios), by_location_(maps.size(), nullptr) {
        const size_t remembered =
            std::bit_floor(std::clamp<size_t>(most_remembered_calls / definitions_.ranks, 16, 256));
        ranks_.reserve(definitions_.ranks);
        for (uint32_t location = 0; location < maps.size(); ++location) {
            if (definitions_.locations[location].thread != 0) continue;
            const size_t index = ranks_.size();
            Rank& rank = *(by_location_[location] = &ranks_.emplace_back(plan, tables, location, remembered));
            for (const uint32_t row : maps[location]) rank.effects.push_back(effect_on(row));
            for (size_t lane = 0; lane < scenarios.size(); ++lane) {
                const Scenario& scenario = scenarios[lane];
                rank.cut.set(lane, index < scenario.cuts.size() ? scenario.cuts[index] : 0);
                rank.shares.set(lane, index < scenario.sharers.size() && scenario.sharers[index] ? 1 : 0);
            }
            const LocationTotals totals = tables.locations.only(location);
            rank.span.begin = focus.clamp(std::max(totals.init_end, totals.first));
            rank.span.end = std::max(rank.span.begin, focus.clamp(totals.end_of_work()));
            rank.call.end = rank.span.begin;
            for (; rank.calls.get() != nullptr && rank.calls.get()->end < rank.span.begin;)
                rank.calls.advance();
            enter_next(rank, ticks(rank.span.begin - focus.begin));
        }
    }

    // The ticks until the last rank ends.
    Lanes run() {
        using Entry = std::pair<Ticks, Rank*>;
        const auto is_later = [](const Entry& a, const Entry& b) { return a.first > b.first; };
        std::priority_queue<Entry, std::vector<Entry>, decltype(is_later)> queue;
        for (Rank& rank : ranks_) queue.emplace(rank.call.end, &rank);
        while (!queue.empty()) {
            Rank& rank = *queue.top().second;
            queue.pop();
            // Going a few calls beyond its turn saves most of the queue's work, and the history holds them.
            const Ticks turn = queue.empty() ? UINT64_MAX : queue.top().first;
            for (unsigned beyond = 0; !rank.is_done && (rank.call.end <= turn || beyond++ < 4);) leave(rank);
            if (!rank.is_done) queue.emplace(rank.call.end, &rank);
        }
        std::vector<Rank*> all;
        all.reserve(ranks_.size());
        for (Rank& rank : ranks_) all.push_back(&rank);
        complete(all);
        return all[0]->completed_in_replay;
    }

private:
    const Effect* effect_on(uint32_t row) {
        std::array<uint8_t, scenarios_per_pass> changes{};
        for (size_t lane = 0; lane < scenarios_.size(); ++lane) {
            const auto found = scenarios_[lane].changes.find(row);
            changes[lane] =
                scenarios_[lane].everywhere | (found != scenarios_[lane].changes.end() ? found->second : 0);
        }
        const auto [entry, added] = effects_.try_emplace(changes);
        Effect& effect = entry->second;
        for (size_t lane = 0; added && lane < scenarios_per_pass; ++lane) {
            const auto has = [&](Scenario::Change change) {
                return (changes[lane] & change) != 0 ? 1.0 : 0.0;
            };
            effect.ignored[Dependency::sender].set(lane, long_ago * has(Scenario::overlapped));
            effect.ignored[Dependency::receiver].set(lane, long_ago * has(Scenario::buffered));
            effect.ignored[Dependency::all].set(lane, long_ago * has(Scenario::unblocked));
            effect.own_time.set(lane, 1 - has(Scenario::instant));
            effect.shortened.set(lane, has(Scenario::shortened));
            effect.pooled.set(lane, has(Scenario::pooled));
        }
        return &effect;
    }

    // Computes from `now` until its next call. The last is MPI_Finalize, or the end of its records.
    [[gnu::always_inline]] static void enter_next(Rank& rank, const Lanes& now) {
        const TimedCall* next = rank.calls.get();
        const Ticks left = rank.call.end;
        rank.is_done = next == nullptr || (next->start >= rank.span.end && next->end > rank.span.end);
        const TimeSpan rest{left, rank.span.end};
        rank.call = rank.is_done ? TimeSpan{rest.end, rest.end}
                                 : TimeSpan{rest.clamp(next->start), rest.clamp(next->end)};
        rank.effect = rank.effects[next != nullptr ? next->row() : 0];
        rank.history.add(rank.call.begin,
                         now + (1 - rank.effect->shortened * rank.cut) * ticks(rank.call.begin - left));
        rank.collective = nullptr;
        rank.has_partners = rank.is_complete = false;
        if (rank.is_done) return;
        rank.calls.for_each_dependency([&](const Dependency& dependency) {
            if (dependency.kind() == Dependency::all) {
                rank.collective = &dependency;
            } else {
                rank.has_partners = true;
            }
        });
    }

    // Moves a rank on that the order of time has not yet brought as far as another needs it. That is so where
    // clocks differ or times are equal.
    [[gnu::always_inline]] void advance_while(Rank& rank, auto&& is_behind) {
        while (is_behind() && !rank.is_done && !rank.is_leaving && nesting_ < most_nesting) {
            ++nesting_;
            leave(rank);
            --nesting_;
        }
    }

    // The part of a call that follows its last dependency is its own time.
    void leave(Rank& rank) {
        rank.is_leaving = true;
        const Effect& effect = *rank.effect;
        Ticks ready = rank.call.begin;
        if (rank.collective != nullptr && !rank.is_complete) meet(rank);
        Lanes ready_in_replay = rank.is_complete ? rank.arrived_in_replay : rank.history.latest();
        const auto await = [&](Ticks time, const Lanes& in_replay) {
            // By the clocks, a call may end before what it depends on. It then ends as much before in the
            // replay.
            const Ticks capped = std::min(time, rank.call.end);
            ready = std::max(ready, capped);
            ready_in_replay = later(ready_in_replay, in_replay - ticks(time - capped));
        };
        if (rank.is_complete)
            await(rank.completed, rank.completed_in_replay + effect.ignored[Dependency::all]);
        if (rank.has_partners) {
            rank.calls.for_each_dependency([&](const Dependency& dependency) {
                Rank* source =
                    dependency.kind() != Dependency::all ? by_location_[dependency.source] : nullptr;
                if (source == nullptr) return;
                const Ticks time = std::min(dependency.time, source->span.end);
                advance_while(*source, [&] { return source->call.begin < time && source->call.end <= time; });
                await(time, source->history.replayed(time) + effect.ignored[dependency.kind()]);
            });
        }
        const Lanes now = ready_in_replay + effect.own_time * ticks(rank.call.end - ready);
        rank.calls.advance();
        enter_next(rank, now);
        rank.is_leaving = false;
    }

    void meet(const Rank& first) {
        const Dependency operation = *first.collective;
        const auto is_in_it = [&](const Rank& rank) {
            return rank.collective != nullptr && !rank.is_complete &&
                   rank.collective->time == operation.time && rank.collective->source == operation.source;
        };
        const Membership& membership = *definitions_.communicators[operation.source];
        const auto for_each_member = [&](auto&& visit) {
            for (const auto* side : {&membership.members, &membership.other_side}) {
                for (const uint32_t member : *side) {
                    if (member < ranks_.size()) visit(ranks_[member]);
                }
            }
        };
        for_each_member([&](Rank& rank) {
            advance_while(rank, [&] { return !is_in_it(rank) && rank.call.end <= operation.time; });
        });
        members_.clear();
        for_each_member([&](Rank& rank) {
            if (is_in_it(rank)) members_.push_back(&rank);
        });
        complete(members_);
    }

    // Those that pool their work arrive together, at the mean of their times.
    static void complete(const std::vector<Rank*>& members) {
        Lanes sum;
        Lanes count;
        for (const Rank* rank : members) {
            const Lanes pools = rank->effect->pooled * rank->shares;
            sum = sum + pools * rank->history.latest();
            count = count + pools;
        }
        const Lanes mean = sum / later(count, 1);
        Ticks last = 0;
        Lanes last_in_replay = long_ago;
        for (Rank* rank : members) {
            const Lanes& own = rank->history.latest();
            rank->arrived_in_replay = own + rank->effect->pooled * rank->shares * (mean - own);
            last = std::max(last, rank->call.begin);
            last_in_replay = later(last_in_replay, rank->arrived_in_replay);
        }
        for (Rank* rank : members) {
            rank->is_complete = true;
            rank->completed = last;
            rank->completed_in_replay = last_in_replay;
        }
    }

    const Definitions& definitions_;
    std::span<const Scenario> scenarios_;
    std::map<std::array<uint8_t, scenarios_per_pass>, Effect> effects_;
    std::vector<Rank> ranks_;
    std::vector<Rank*> by_location_;  // null for a thread that is no master
    std::vector<Rank*> members_;
    unsigned nesting_ = 0;
};

}  // namespace

std::vector<double> replay(const Plan& plan, const Tables& tables, const RowMaps& maps, TimeSpan focus,
                           std::span<const Scenario> scenarios) {
    std::vector<double> seconds;
    while (!scenarios.empty()) {
        const size_t count = std::min(scenarios.size(), scenarios_per_pass);
        const Lanes lengths = Replay(plan, tables, maps, focus, scenarios.first(count)).run();
        for (size_t lane = 0; lane < count; ++lane)
            seconds.push_back(lengths[lane] / plan.definitions.ticks_per_second);
        scenarios = scenarios.subspan(count);
    }
    return seconds;
}

}  // namespace rankscope::report
