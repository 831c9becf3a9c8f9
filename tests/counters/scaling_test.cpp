// The read budget and the scaling of rows together, on a model of a thread whose true counts are known.

#include <gtest/gtest.h>

#include <random>

#include "preload/counters/read_budget.hpp"
#include "tools/counters/row_scaling.hpp"

namespace rankscope::counters {
namespace {

struct Stretch {
    size_t row;  // the even ones are computation
    uint64_t ns;
    double rate;
};

struct Outcome {
    std::vector<double> truth;
    std::vector<double> counts;
    double reading_share;
};

// The event is on the PMU for one in every `groups` turns. Reading takes `cost`, during which it counts
// nothing.
Outcome run(const std::vector<Stretch>& loop, uint64_t groups, uint64_t cost,
            uint64_t duration = 2'000'000'000) {
    constexpr uint64_t turn = 4'000'000;
    std::vector<tools::RowReadings> rows;
    for (size_t row = 0; row <= std::ranges::max(loop, {}, &Stretch::row).row; ++row)
        rows.push_back({row % 2 == 0, 0, 0, 0, 0, 0, {{0, 0}}});
    Outcome outcome{std::vector<double>(rows.size()), {}, 0};
    ReadBudget budget(0.5, 100'000'000);
    std::mt19937_64 random(7);
    uint64_t now = 1'000'000'000;
    const uint64_t end = now + duration;
    uint64_t due = 0;
    uint64_t reading = 0;
    uint64_t skipped = 0;
    tools::RowReadings unread{};
    const auto pass = [&](uint64_t ns, double rate) {
        for (const uint64_t until = now + ns; now < until;) {
            const uint64_t piece = std::min(until, (now / turn + 1) * turn) - now;
            const double counted = now / turn % groups == 0 ? static_cast<double>(piece) : 0;
            unread.count += rate * counted, unread.running_ns += counted,
                unread.enabled_ns += static_cast<double>(piece);
            now += piece;
        }
    };
    for (size_t step = 0; now < end || skipped > 0; ++step) {
        const Stretch& stretch = loop[step % loop.size()];
        const uint64_t ns = stretch.ns + random() % (stretch.ns / 8 + 1);
        tools::RowReadings& row = rows[stretch.row];
        row.visits += 1, row.cpu_ns += static_cast<double>(ns + reading);
        outcome.truth[stretch.row] += stretch.rate * static_cast<double>(ns);
        pass(std::exchange(reading, 0), 0);
        pass(ns, stretch.rate);
        if (now < due) {
            skipped += ns;
            continue;
        }
        row.count += unread.count, row.enabled_ns += unread.enabled_ns, row.running_ns += unread.running_ns;
        if (32 * std::exchange(skipped, 0) <= ns)
            row.measured[0].count += unread.count, row.measured[0].ns += unread.running_ns;
        unread = {};
        due = budget.spend(now, reading = cost);
        outcome.reading_share += static_cast<double>(cost) / static_cast<double>(duration);
    }
    outcome.counts = tools::scale_rows(rows);
    return outcome;
}

TEST(Scaling, MpiGetsNoneOfTheFlopsOfAnEventThatTakesTurns) {
    const Outcome outcome = run({{0, 1'000'000, 4}, {1, 1'000'000, 0}}, 2, 100);
    EXPECT_NEAR(outcome.counts[0] / outcome.truth[0], 1, 0.001);
    EXPECT_EQ(outcome.counts[1], 0);
}

TEST(Scaling, LeavesCountsAloneWhereNothingWasMissed) {
    const Outcome outcome = run({{0, 300'000, 3}, {1, 100, 1}, {2, 50'000, 7}}, 1, 100);
    EXPECT_EQ(outcome.counts, outcome.truth);
}

TEST(Scaling, KeepsStretchesApartThoughReadingThemAllWouldBeTooDear) {
    for (const uint64_t groups : {1, 2, 8}) {
        const Outcome outcome = run({{0, 300'000, 4}, {1, 1000, 0}, {2, 300'000, 1}, {3, 300'000, 0}}, groups,
                                    2000 * groups, 20'000'000'000);
        EXPECT_NEAR(outcome.counts[0] / outcome.truth[0], 1, 0.06) << groups;
        EXPECT_NEAR(outcome.counts[2] / outcome.truth[2], 1, 0.06) << groups;
        EXPECT_EQ(outcome.counts[3], 0) << groups;
    }
}

TEST(Scaling, KeepsAStretchApartFromAHundredShortCallsBeforeIt) {
    std::vector<Stretch> loop(100, {1, 1000, 3});
    loop.push_back({0, 300'000, 1});
    const Outcome outcome = run(loop, 1, 800);
    EXPECT_NEAR(outcome.counts[0] / outcome.truth[0], 1, 0.05);
    EXPECT_NEAR(outcome.counts[1] / outcome.truth[1], 1, 0.05);
    EXPECT_NEAR(outcome.counts[0] + outcome.counts[1], outcome.truth[0] + outcome.truth[1], 2);
}

TEST(ReadBudget, HoldsForACallEachMicrosecond) {
    for (const uint64_t cost : {100, 800, 20'000}) {
        const Outcome outcome = run({{0, 900, 2}, {1, 100, 1}}, 1, cost, 1'000'000'000);
        EXPECT_NEAR(outcome.reading_share, 0.0055, 0.0007) << cost;
    }
}

TEST(ReadBudget, DoesNotPayForAReadingThatWasPreempted) {
    ReadBudget budget(0.5, 100'000'000);
    budget.spend(1'000'000'000, 1000);
    for (uint64_t now = 2'000'000'000; now < 2'100'000'000; now += 10'000'000)
        EXPECT_EQ(budget.spend(now, 9'000'000), now);
}

}  // namespace
}  // namespace rankscope::counters
