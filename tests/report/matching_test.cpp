#include <gtest/gtest.h>

#include "tools/report/match/match.hpp"
#include "tools/report/scan/operations.hpp"

namespace rankscope::report {
namespace {

Definitions two_ranks() {
    Definitions definitions;
    definitions.ticks_per_second = 1;
    definitions.end = 100'000;
    definitions.ranks = 2;
    definitions.locations.resize(2);
    definitions.locations[1].rank = 1;
    return definitions;
}

// Rank 0 sends and rank 1 receives. A message is known by the times at which it was sent and received.
class Matching : public testing::Test {
protected:
    using Pairs = std::vector<std::pair<Ticks, Ticks>>;
    using Waits = std::vector<std::tuple<WaitKind, Ticks, Ticks>>;

    void send(Ticks begin, Ticks end, uint64_t tag, std::optional<uint64_t> request = {}) {
        sender.send(begin, 1, tag, request);
        sender.call_ended(begin, end, {});
    }

    void receive(Ticks begin, Ticks end, uint64_t tag, std::optional<uint64_t> request = {}) {
        receiver.receive(begin, 0, tag, request);
        receiver.call_ended(begin, end, {});
    }

    Pairs match() {
        sender.finish();
        receiver.finish();
        finish_writing(tables.sends, tables.completions, tables.receives, tables.delayed_receives,
                       tables.open_requests);
        match_messages(plan, tables, 1);
        finish_writing(tables.waits, tables.matches, tables.messages);
        Pairs pairs;
        for (const Message& message : tables.messages.records().all(1))
            pairs.emplace_back(message.begin, message.end);
        return pairs;
    }

    Waits waits_of(uint32_t rank) const {
        Waits waits;
        for (const Wait& wait : tables.waits.all(pair_key(rank, 0)))
            waits.emplace_back(wait.kind(), wait.begin, wait.until);
        return waits;
    }

    Definitions definitions = two_ranks();
    Plan plan{definitions, {}, {}, Detail::all_messages};
    Store store{testing::TempDir(), 1 << 20, nullptr};
    Tables tables{store};
    Operations sender{plan, tables, 0};
    Operations receiver{plan, tables, 1};
};

TEST_F(Matching, TheSideThatComesFirstWaitsForTheOther) {
    receive(10, 32, 0);
    send(30, 31, 0);
    send(40, 61, 0);
    receive(60, 62, 0);
    EXPECT_EQ(match(), (Pairs{{30, 32}, {40, 62}}));
    EXPECT_EQ(waits_of(1), (Waits{{WaitKind::late_sender, 10, 30}}));
    EXPECT_EQ(waits_of(0), (Waits{{WaitKind::late_receiver, 40, 60}}));
}

TEST_F(Matching, EachTagHasAnOrderOfItsOwnAndBufferedSendsDoNotWait) {
    send(10, 11, 7);
    send(20, 21, 8);
    send(30, 31, 7);
    receive(40, 41, 8);
    receive(50, 51, 7);
    receive(60, 61, 7);
    EXPECT_EQ(match(), (Pairs{{20, 41}, {10, 51}, {30, 61}}));
    EXPECT_EQ(waits_of(0), Waits{});
}

TEST_F(Matching, ReceivesPairInTheOrderOfTheirPosting) {
    receiver.posted(1, 1);
    receiver.posted(2, 2);
    send(10, 11, 0);
    send(20, 21, 0);
    receive(30, 31, 0, 2);
    receive(40, 41, 0, 1);
    EXPECT_EQ(match(), (Pairs{{20, 31}, {10, 41}}));
}

TEST_F(Matching, AReceiveKeepsItsPlaceHoweverLateItIsCompleted) {
    receiver.posted(1, 1);
    send(2, 3, 0);
    Pairs expected;
    for (Ticks time = 10; time < 30'000; time += 10) {
        send(time, time + 1, 0);
        receive(time + 2, time + 3, 0);
        expected.emplace_back(time, time + 3);
    }
    receive(40'000, 40'001, 0, 1);
    expected.emplace_back(2, 40'001);
    EXPECT_EQ(match(), expected);
}

TEST_F(Matching, ACancelledSendIsSkipped) {
    send(10, 11, 0, 5);
    sender.cancelled(5);
    send(20, 21, 0);
    receive(30, 31, 0);
    EXPECT_EQ(match(), (Pairs{{20, 31}}));
    EXPECT_EQ(tables.matches.only(1).unmatched_sends, 0);
}

TEST_F(Matching, ACallWithoutAPartnerBlamesNobody) {
    send(10, 15, 1);
    receive(20, 25, 2);
    EXPECT_EQ(match(), Pairs{});
    EXPECT_EQ(tables.matches.only(1).unmatched_sends, 1);
    EXPECT_EQ(tables.matches.only(1).unmatched_receives, 1);
    EXPECT_EQ(waits_of(0), (Waits{{WaitKind::unknown, 10, 15}}));
    EXPECT_EQ(waits_of(1), (Waits{{WaitKind::unknown, 20, 25}}));
}

}  // namespace
}  // namespace rankscope::report
