#pragma once

#include <optional>

#include "writers/journal/codec/codec.hpp"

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
struct RankRange {
    int32_t first;
    int32_t step;
    uint32_t count;
    auto fields() { return std::tie(first, step, count); }
};

// Groups are numbered from 1.
struct GroupDefinition {
    static constexpr uint8_t kind = 34;
    uint32_t id;
    std::vector<RankRange> members;
    auto fields() { return std::tie(id, members); }
};

enum class Origin : uint8_t { world, self, collective_on_parent, collective_on_members };

// All members write the same definition, apart from their local ids, and each has written equally many such
// definitions before it.
struct CommunicatorDefinition {
    static constexpr uint8_t kind = 35;
    uint32_t id;
    Origin origin;
    uint32_t parent;
    int32_t tag;
    uint32_t group;
    uint32_t remote_group;  // 0 unless it is an intercommunicator
    auto fields() { return std::tie(id, origin, parent, tag, group, remote_group); }

    uint32_t peer_group() const { return remote_group != 0 ? remote_group : group; }
};

// A window or a file. They are numbered together, from 1.
struct ResourceDefinition {
    static constexpr uint8_t kind = 36;
    enum Type : uint8_t { window, open_file, deleted_file };
    uint32_t id;
    Type type;
    uint32_t communicator;  // none for a deleted file
    std::string name;       // a file's path
    bool allocates;         // MPI provides the window's memory
    auto fields() { return std::tie(id, type, communicator, name, allocates); }
};

struct NameDefinition {
    static constexpr uint8_t kind = 37;
    bool is_window;  // else a communicator
    uint32_t id;
    std::string name;
    auto fields() { return std::tie(is_window, id, name); }
};

// Recording was off for a time, so some sends or receives may be missing.
struct RecordingPaused {
    static constexpr uint8_t kind = 38;
    auto fields() { return std::tie(); }
};

// A signal handler called MPI while the tracer was at work, so that the calls could not be recorded.
struct CallsOmitted {
    static constexpr uint8_t kind = 63;

    uint64_t finalize_ticks;  // if MPI_Finalize was among them, or 0
    auto fields() { return std::tie(finalize_ticks); }
};

using MpiDefinitions = Kinds<MpiStarted, MpiFinished, GroupDefinition, CommunicatorDefinition,
                             ResourceDefinition, NameDefinition, RecordingPaused, CallsOmitted>;

// A process's MPI definitions, gathered. Lists are indexed by id, and an entry that is absent has id 0.
struct MpiContents {
    MpiStarted started{};  // `ranks` is 0 if MPI never started
    bool finished = false;
    std::vector<GroupDefinition> groups;
    std::vector<CommunicatorDefinition> communicators;
    std::vector<ResourceDefinition> resources;
    std::vector<NameDefinition> names;  // in the order in which they were given
    bool has_ever_paused = false;
    std::optional<CallsOmitted> omitted;  // for the converter only, so not among the fields
    auto fields() {
        return std::tie(started, finished, groups, communicators, resources, names, has_ever_paused);
    }

    bool has_group(uint32_t id) const { return id < groups.size() && groups[id].id != 0; }
    bool has_communicator(uint32_t id) const {
        return id < communicators.size() && communicators[id].id != 0;
    }
    bool has_resource(uint32_t id) const { return id < resources.size() && resources[id].id != 0; }
    bool has_resource(uint32_t id, ResourceDefinition::Type type) const {
        return has_resource(id) && resources[id].type == type;
    }

    void add(MpiStarted definition) { started = std::move(definition), finished = false; }
    void add(MpiFinished) { finished = true; }
    void add(RecordingPaused) { has_ever_paused = true; }
    void add(CallsOmitted definition) { omitted = definition; }
    void add(NameDefinition definition) {
        if (definition.is_window ? has_resource(definition.id, ResourceDefinition::window)
                                 : has_communicator(definition.id)) {
            names.push_back(std::move(definition));
        }
    }
    void add(ResourceDefinition definition) {
        if (definition.type != ResourceDefinition::deleted_file && !has_communicator(definition.communicator))
            throw Damaged("a window or file refers to what is not defined");
        store_by_id(resources, std::move(definition));
    }
    void add(GroupDefinition definition) { store_by_id(groups, std::move(definition)); }
    void add(CommunicatorDefinition definition) {
        if (definition.parent >= definition.id || !has_group(definition.group) ||
            !has_group(definition.peer_group())) {
            throw Damaged("a communicator refers to what is not defined");
        }
        store_by_id(communicators, definition);
    }
};

}  // namespace rankscope::journal
