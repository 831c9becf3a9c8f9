#pragma once

#include <cmath>
#include <functional>
#include <map>
#include <set>

#include "writers/otf2/common/part.hpp"

namespace rankscope::otf2 {

// Who waits for whom at the end of the journals, and whether that is a deadlock.
class WaitGraph {
public:
    // A thread's place in the graph.
    using Waiter = size_t;

    struct Targets {
        std::vector<uint32_t> ranks;  // ascending
        bool anyone = false;
        bool uncertain = false;  // they are the peers of several requests, and it need not wait for all
        auto operator<=>(const Targets&) const = default;
    };

    struct Step {
        Waiter waiter;
        uint32_t rank;
        std::string call;
    };
    struct Deadlock {
        // Each waits for the next. The last waits for the first, or else for `finalized`.
        std::vector<Step> steps;
        std::optional<uint32_t> finalized;
        std::vector<uint32_t> others;  // the further ranks that cannot go on
        double seconds = 0;
        bool is_certain = false;
    };

    // A call that has lasted less says nothing about a deadlock.
    static constexpr double least_seconds = 1;

    // `seconds` puts the part's ticks on a scale that all parts share. Returns the Waiter of its first
    // location, which those of the others follow. A part that was not cut short has none.
    Waiter add(const Part& part, const std::function<double(uint64_t)>& seconds);

    // These are for when all parts have been added.
    Targets targets(Waiter waiter) const;
    // After one rank has died, the others may wait for no better reason than that.
    double first_death() const { return first_death_; }
    std::optional<Deadlock> deadlock_at(double moment) const;

private:
    using Ranks = std::vector<uint32_t>;

    struct Collective {
        const Ranks* members = nullptr;
        std::set<uint32_t> arrived;
        bool lets_members_leave = false;  // as a reduction does, while its root is still at work
        mutable std::optional<Ranks> absent;
    };
    // A send, a receive or a collective that has begun and not ended.
    struct Operation {
        uint64_t communicator;
        const Ranks* members;
        Collective* collective;  // or null for a message
        bool is_send;
        int64_t peer;  // a world rank, or `any`
        int64_t tag;
        double most_seconds;  // that it takes once its partner is there
    };
    struct Thread {
        enum State { idle, busy, blocked, polling };
        uint32_t rank;
        State state;
        double since;
        std::string call;
        std::vector<Operation> operations;
        bool awaits_requests;
    };
    struct Rank {
        bool has_finalized = false;
        std::vector<Waiter> threads;
        std::vector<Operation> requests;
    };
    class Builder;

    const std::vector<Operation>& operations(const Thread& thread) const;
    static const Ranks& candidates(const Operation& operation);
    std::optional<double> transfer_seconds(uint32_t rank, const Operation& operation) const;
    bool is_held_up(const Thread& thread, double moment, bool surely) const;
    bool is_held_up(const Rank& rank, double moment, bool surely) const;
    std::vector<bool> stuck_ranks(double moment, bool surely) const;
    uint32_t likeliest_target(const Thread& thread) const;

    std::vector<Thread> threads_;
    std::vector<Rank> ranks_;
    std::map<uint64_t, Ranks> members_;                                   // by communicator
    std::map<std::pair<uint64_t, std::string>, Collective> collectives_;  // by communicator and function
    // The most seconds of the open messages, by communicator, direction, rank, peer and tag.
    std::map<std::tuple<uint64_t, bool, int64_t, int64_t, int64_t>, double> messages_;
    double first_death_ = HUGE_VAL;
};

}  // namespace rankscope::otf2
