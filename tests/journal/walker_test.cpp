#include "writers/walk/walker.hpp"

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <random>

#include "writers/otf2/convert/event_sink.hpp"
#include "writers/sources/totals_sink.hpp"

namespace {

using namespace rankscope;
using namespace journal;

// Writes down what it is told: "(7@10" enters site 7 at time 10, and "7)@12" leaves it.
struct LogSink {
    walk::Position& position() { return where; }
    void enter(uint64_t time, const walk::Frame& frame, walk::Boundary) {
        log += fmt::format("({}@{} ", frame.site, time);
    }
    void leave(uint64_t time, const walk::Frame& frame, walk::Boundary) {
        log += fmt::format("{})@{} ", frame.site, time);
    }
    void fork(const Fork&) { log += "fork "; }
    void end_fork(uint64_t) { log += "/fork "; }
    void begin_team(const TeamBegin&) { log += "team "; }
    void end_team(uint64_t) { log += "/team "; }
    void join(uint64_t, const walk::Frame&) { log += "join "; }
    std::optional<uint64_t> masters_join(uint64_t, bool has_arrived) {
        return has_arrived ? joined : std::nullopt;
    }
    void create_task(const TaskCreate&) { log += "create "; }
    void begin_task(const TaskBegin&) { log += "task "; }
    void end_task(uint64_t, bool completed) { log += completed ? "done " : "suspended "; }
    void take(const Sent&) { log += where.is_in_call() ? "sent " : "paused "; }
    void take(OneOf<Gap, LockAcquire, PhaseEnd> auto) {}

    walk::Position where;
    std::optional<uint64_t> joined;
    std::string log;
};

std::string walked(std::optional<uint64_t> joined, auto... records) {
    walk::Walker<LogSink> walker;
    walker.joined = joined;
    (walker(records), ...);
    return walker.log;
}

TEST(Walker, EndsAMastersClosingBarrierAndOpenLoopsAtTheRightTimes) {
    EXPECT_EQ(walked({}, Fork{{1}, 4, 2}, TeamBegin{{2}, 4, 2}, Enter{{3}, 9}, TeamArrive{{5}}, Join{{8}}),
              "fork team (4@2 (9@3 9)@5 (5@5 join 5)@8 4)@8 /team /fork ");
}

TEST(Walker, EndsAWorkersClosingBarrierAtItsMastersJoin) {
    EXPECT_EQ(walked(8, TeamBegin{{2}, 4, 2}, TeamArrive{{5}}, TeamBegin{{20}, 6, 2}),
              "team (4@2 (5@5 5)@8 4)@8 /team team (6@20 ");
    EXPECT_EQ(walked({}, TeamBegin{{2}, 4, 2}, TeamBegin{{20}, 6, 2}), "team (4@2 4)@20 /team team (6@20 ");
}

TEST(Walker, KeepsANestedTeamApartFromTheOuterOne) {
    EXPECT_EQ(
        walked({}, TeamBegin{{1}, 4, 2}, Fork{{2}, 6, 2}, TeamBegin{{3}, 6, 2}, Join{{4}}, TeamArrive{{5}}),
        "team (4@1 fork team (6@3 join 6)@4 /team /fork (5@5 ");
}

TEST(Walker, EndsTheInnermostTaskWithAllThatIsOpenInIt) {
    EXPECT_EQ(walked({}, TaskCreate{{1}, 2, 1, false}, TaskBegin{{2}, 3, {}}, TaskBegin{{3}, 3, {}},
                     Enter{{4}, 9}, TaskEnd{{5}, false}, Leave{{6}}, TaskEnd{{7}, true}, TaskEnd{{8}, true}),
              "(2@1 create 2)@1 task (3@2 task (3@3 (9@4 9)@5 3)@5 suspended 3)@7 done ");
}

TEST(Walker, GivesNoTimeToALockRequestThatIsNotGranted) {
    EXPECT_EQ(walked({}, LockRequest{{1}, 3}, LockRequest{{5}, 3}, LockAcquire{{7}, 1, 0}, Leave{{7}}),
              "(3@1 3)@0 (3@5 3)@7 ");
}

TEST(Walker, MarksOnlyTheRecordAfterWhilePaused) {
    EXPECT_EQ(walked({}, Enter{{1}, 3}, WhilePaused{{2}}, Sent{}, Sent{}), "(3@1 paused sent ");
}

TEST(Walker, ResumesAPhaseThatOutlastsAConstruct) {
    EXPECT_EQ(walked({}, Enter{{1}, 3}, PhaseBegin{{2}, 7, false}, Leave{{4}}, PhaseEnd{{6}, 7}),
              "(3@1 (7@2 7)@4 3)@4 (7@4 7)@6 ");
}

TEST(Walker, EndsAPhaseOnlyAfterTheConstructInsideIt) {
    EXPECT_EQ(
        walked({}, PhaseBegin{{1}, 7, false}, Enter{{2}, 3}, PhaseEnd{{4}, 7}, Leave{{6}}, Enter{{8}, 3}),
        "(7@1 (3@2 3)@6 7)@0 (3@8 ");
}

TEST(Walker, ClosesAllThatItOpensWhateverTheRecords) {
    std::mt19937 random(1);
    for (int round = 0; round < 500; ++round) {
        walk::Walker<LogSink> walker;
        for (uint64_t time = 1; time < 40; ++time) {
            auto walk_one_of = [&](auto... records) {
                size_t chosen = random() % sizeof...(records);
                ((chosen-- == 0 ? walker(records) : void()), ...);
            };
            walk_one_of(Enter{{time}, 1}, Leave{{time}}, Fork{{time}, 2, 2}, TeamBegin{{time}, 2, 2},
                        TeamArrive{{time}}, Join{{time}}, TaskBegin{{time}, 4, {}}, TaskEnd{{time}, true},
                        LockRequest{{time}, 5}, PhaseBegin{{time}, 6, false}, PhaseEnd{{time}, 6},
                        TeamInPhase{{time}, 6}, Gap{});
        }
        walker.leave_all(40);
        auto count = [&](const std::string& word) {
            size_t found = 0;
            for (size_t at = 0; (at = walker.log.find(word, at)) != std::string::npos; ++at) ++found;
            return found;
        };
        ASSERT_TRUE(walker.where.is_outside() && walker.where.open_teams == 0);
        ASSERT_EQ(count("("), count(")")) << walker.log;
        ASSERT_EQ(count("team"), 2 * count("/team")) << walker.log;
        ASSERT_EQ(count("fork"), 2 * count("/fork")) << walker.log;
        ASSERT_EQ(count("task"), count("done") + count("suspended")) << walker.log;
    }
}

RequestEnded ended(uint64_t handle) {
    return {{}, {handle}, Outcome::completed, 0, 0, 0};
}

TEST(RequestTracker, EndsRequestsThatShareAHandleInTheOrderInWhichTheyBegan) {
    otf2::RequestTracker tracker;
    for (uint32_t tag : {10, 11, 12}) tracker.track(SendPosted{{}, {8}, {1, 0, tag, 4}});
    tracker.track(ReceivePosted{{}, {16}, 1, 0, 20});
    EXPECT_EQ(tracker.track(ended(8)).tag, 10);
    EXPECT_EQ(tracker.track(ended(16)).tag, 20);
    EXPECT_EQ(tracker.track(ended(8)).tag, 11);
    EXPECT_EQ(tracker.open().size(), 1U);
    EXPECT_EQ(tracker.track(ended(16)).kind, otf2::Request::nothing);
}

TEST(RequestTracker, FollowsAPersistentRequestToItsNewHandle) {
    otf2::RequestTracker tracker;
    tracker.track(RequestPrepared{{}, {8}, RequestPrepared::send, {0, 1, 0, 64, 0}, 3, 7});
    const uint64_t first = tracker.track(RequestStarted{{}, {8}, {24}}).id;
    EXPECT_EQ(tracker.track(ended(24)).id, first);
    EXPECT_EQ(tracker.track(RequestStarted{{}, {8}, {8}}).kind, otf2::Request::unknown);
    const otf2::Request again = tracker.track(RequestStarted{{}, {24}, {24}});
    EXPECT_TRUE(again.id != first && again.peer == 3 && again.operation.sent == 64);
    tracker.track(RequestFreed{{}, {24}});
    EXPECT_EQ(tracker.track(RequestStarted{{}, {24}, {24}}).kind, otf2::Request::unknown);
}

TEST(RequestTracker, GivesAMatchedReceiveTheCommunicatorOfItsProbe) {
    otf2::RequestTracker tracker;
    tracker.track(MessageMatched{{}, {40}, 5});
    tracker.track(MatchPosted{{}, {40}, {8}});
    EXPECT_EQ(tracker.track(ended(8)).operation.communicator, 5U);
    EXPECT_TRUE(tracker.open().empty());
}

}  // namespace

// A new kind of record must not pass unnoticed.
template <typename Sink, typename Record>
concept Takes = requires(Sink sink, Record record) {
    sink.take(record);
};
struct NewRecord {};
static_assert(Takes<rankscope::totals::TotalsSink, Sent> && !Takes<rankscope::totals::TotalsSink, NewRecord>);
static_assert(Takes<rankscope::otf2::EventSink, Sent> && !Takes<rankscope::otf2::EventSink, NewRecord>);
