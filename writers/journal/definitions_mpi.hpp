#pragma once

#include "writers/journal/codec.hpp"

namespace rankscope::journal {

struct MpiStarted {
    static constexpr uint8_t kind = 32;
    uint32_t rank;
    uint32_t ranks;
    std::string library;
    auto fields() { return std::tie(rank, ranks, library); }
};

struct MpiFinished {
    static constexpr uint8_t kind = 33;
    auto fields() { return std::tie(); }
};

// World ranks at an even distance, which keeps the usual groups small however many ranks there are.
struct RankRun {
    int32_t first;
    int32_t step;
    uint32_t count;
    auto fields() { return std::tie(first, step, count); }
};

// Groups are numbered from 1.
struct GroupDefinition {
    static constexpr uint8_t kind = 34;
    uint32_t id;
    std::vector<RankRun> members;
    auto fields() { return std::tie(id, members); }
};

enum class Origin : uint8_t { world, self, collective_on_parent, collective_on_members };

// All members of a communicator define it alike, but for the numbers, and after equally many like it.
struct CommunicatorDefinition {
    static constexpr uint8_t kind = 35;
    uint32_t id;
    Origin origin;
    uint32_t parent;
    int32_t tag;
    uint32_t group;
    uint32_t remote_group;  // 0 unless it is an intercommunicator
    auto fields() { return std::tie(id, origin, parent, tag, group, remote_group); }
};

using MpiDefinitions = Kinds<MpiStarted, MpiFinished, GroupDefinition, CommunicatorDefinition>;

// A process's MPI definitions, gathered. Lists are indexed by id, and an entry that is absent has id 0.
struct MpiContents {
    MpiStarted started{};  // `ranks` is 0 if MPI never started
    bool finished = false;
    std::vector<GroupDefinition> groups;
    std::vector<CommunicatorDefinition> communicators;
    auto fields() { return std::tie(started, finished, groups, communicators); }

    void add(MpiStarted definition) { started = std::move(definition); }
    void add(MpiFinished) { finished = true; }
    void add(GroupDefinition definition) { store_by_id(groups, std::move(definition)); }
    void add(CommunicatorDefinition definition) {
        auto has_group = [&](uint32_t id) { return id < groups.size() && groups[id].id == id; };
        if (definition.parent >= definition.id || definition.group == 0 || !has_group(definition.group) ||
            !has_group(definition.remote_group)) {
            throw Damaged("a communicator refers to what is not defined");
        }
        store_by_id(communicators, definition);
    }
};

}  // namespace rankscope::journal
