#include "pmpi/communicators.hpp"

#include <tsl/robin_map.h>
#include <xxhash.h>

#include <deque>

#include "pmpi/world.hpp"
#include "preload/runtime/mutex.hpp"
#include "writers/journal/codec/hash.hpp"

namespace rankscope::mpi::communicators {
namespace {

// A process's table of communicators must fit one OTF2 record.
constexpr uint32_t most_communicators = 2'000'000;
// Totals tell communicators apart by their groups only. So past this many, and once the trace has ended, a
// new one shares the definition of an earlier one, and the journal stops growing.
constexpr uint32_t most_apart_in_totals = 10'000;

struct Registry {
    Mutex mutex;
    std::deque<Entry> entries;
    std::vector<Entry*> retired;
    tsl::robin_map<uint64_t, Entry*, HandleHash> by_handle;
    tsl::robin_map<uint64_t, uint32_t> groups_by_hash;
    tsl::robin_map<uint64_t, uint32_t, HandleHash> ids_by_groups;
    uint32_t defined = 0;
    uint32_t resources = 0;
};

Registry& registry() {
    static auto* const instance = new Registry();
    return *instance;
}

std::vector<journal::RankRange> as_runs(const std::vector<int>& members) {
    std::vector<journal::RankRange> runs;
    for (size_t index = 0; index < members.size(); ++index) {
        const int step = index > 0 ? members[index] - members[index - 1] : 0;
        if (!runs.empty() && (runs.back().count == 1 || runs.back().step == step)) {
            runs.back().step = step;
            ++runs.back().count;
        } else {
            runs.push_back({members[index], 0, 1});
        }
    }
    return runs;
}

uint32_t define_group(journal::JournalWriter& journal, const std::vector<int>& members) {
    auto& groups = registry().groups_by_hash;
    const auto [entry, added] =
        groups.try_emplace(XXH3_64bits(members.data(), members.size() * sizeof(int)), groups.size() + 1);
    if (added) journal.define(journal::GroupDefinition{entry->second, as_runs(members)});
    return entry->second;
}

void enter(uint64_t handle, const Communicator& communicator) {
    Registry& all = registry();
    Entry*& entry = all.by_handle[handle];
    if (entry == nullptr && all.retired.empty()) {
        entry = &all.entries.emplace_back();
    } else if (entry == nullptr) {
        entry = all.retired.back();
        all.retired.pop_back();
    }
    entry->communicator = communicator;
    entry->communicator.collectives = 0;
    entry->communicator.last_recorder = nullptr;
    entry->communicator.neighbourhood = {};
    entry->handle.store(handle, std::memory_order_release);
}

uint32_t define(journal::JournalWriter& journal, MPI_Comm handle, Communicator communicator,
                journal::Origin origin, uint32_t parent, int tag) {
    Registry& all = registry();
    if (all.defined == most_communicators) return journal::no_communicator;
    communicator.id = all.defined + 1;
    if (all.defined >= most_apart_in_totals && journal.stopped() != journal::Stop::none) {
        const uint64_t groups = uint64_t{communicator.group} << 32 | communicator.remote_group;
        communicator.id = all.ids_by_groups.try_emplace(groups, communicator.id).first->second;
    }
    if (communicator.id > all.defined) {
        journal.define(journal::CommunicatorDefinition{++all.defined, origin, parent, tag, communicator.group,
                                                       communicator.remote_group});
    }
    enter(bits(handle), communicator);
    return communicator.id;
}

}  // namespace

// NOLINTNEXTLINE(bugprone-exception-escape): the registry is made before any handle is looked for
const Communicator& find_under_lock(uint64_t handle) noexcept {
    static constinit const Communicator unknown;
    if (!registry().mutex.wait_for_lock()) return unknown;
    const std::lock_guard lock(registry().mutex, std::adopt_lock);
    const auto found = registry().by_handle.find(handle);
    if (found == registry().by_handle.end()) return unknown;
    recent_slot(handle).store(found->second, std::memory_order_release);
    return found->second->communicator;
}

uint32_t add(journal::JournalWriter& journal, MPI_Comm handle, journal::Origin origin, uint32_t parent,
             int tag) {
    int is_inter = 0;
    library.Comm_test_inter(handle, &is_inter);
    const std::vector<int> local = world::ranks_of(handle, library.Comm_group);
    const std::vector<int> peers = is_inter != 0 ? world::ranks_of(handle, library.Comm_remote_group) : local;
    if (local.empty() || peers.empty()) return journal::no_communicator;

    Communicator communicator;
    library.Comm_rank(handle, &communicator.rank);
    communicator.size = static_cast<int>(local.size());
    communicator.peers = static_cast<int>(peers.size());
    const std::lock_guard lock(registry().mutex);
    communicator.group = define_group(journal, local);
    communicator.remote_group = is_inter != 0 ? define_group(journal, peers) : 0;
    return define(journal, handle, communicator, origin, parent, tag);
}

uint32_t add_duplicate(journal::JournalWriter& journal, MPI_Comm handle, const Communicator& original) {
    if (!original.is_known()) return journal::no_communicator;
    const std::lock_guard lock(registry().mutex);
    return define(journal, handle, original, journal::Origin::collective_on_parent, original.id, 0);
}

uint32_t add_resource(journal::JournalWriter& journal, uint64_t handle, const Communicator& over,
                      journal::ResourceDefinition definition) {
    const std::lock_guard lock(registry().mutex);
    if (!over.is_known() || registry().resources == most_communicators) return 0;
    Communicator resource = over;
    resource.id = definition.id = ++registry().resources;
    journal.define(std::move(definition));
    enter(handle, resource);
    return resource.id;
}

uint32_t add_deleted_file(journal::JournalWriter& journal, const std::string& path) {
    const std::lock_guard lock(registry().mutex);
    if (registry().resources == most_communicators) return 0;
    journal.define(journal::ResourceDefinition{++registry().resources,
                                               journal::ResourceDefinition::deleted_file,
                                               journal::no_communicator, path, false});
    return registry().resources;
}

uint32_t add_group(journal::JournalWriter& journal, MPI_Group group) {
    return add_group(journal, world::ranks_of(group));
}

uint32_t add_group(journal::JournalWriter& journal, const std::vector<int>& world_ranks) {
    const std::lock_guard lock(registry().mutex);
    return world_ranks.empty() ? 0 : define_group(journal, world_ranks);
}

void remove(uint64_t handle, uint32_t id) {
    Registry& all = registry();
    const std::lock_guard lock(all.mutex);
    const auto found = all.by_handle.find(handle);
    if (found == all.by_handle.end() || found->second->communicator.id != id) return;
    found->second->handle.store(UINT64_MAX, std::memory_order_relaxed);
    all.retired.push_back(found->second);
    all.by_handle.erase(found);
}

}  // namespace rankscope::mpi::communicators
