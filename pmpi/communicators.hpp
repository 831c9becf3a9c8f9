#pragma once

#include <array>
#include <atomic>

#include "pmpi/library.hpp"
#include "writers/journal/definitions_mpi.hpp"
#include "writers/journal/journal_writer.hpp"
#include "writers/journal/records/mpi.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::mpi {

// What a communicator's blocking neighbourhood collectives need.
struct Neighbourhood {
    uint64_t collectives = 0;
    bool has_groups = false;
    uint32_t sources = 0;
    uint32_t destinations = 0;
};

// Its id is `no_communicator` if it reaches outside MPI_COMM_WORLD, or was not seen being made.
struct Communicator {
    uint32_t id = journal::no_communicator;
    int rank = 0;
    int size = 0;
    int peers = 0;  // the size of the group that ranks in calls refer to
    uint32_t group = 0;
    uint32_t remote_group = 0;
    // Of blocking collectives. These need no lock, as MPI forbids two at once on one communicator.
    mutable uint64_t collectives = 0;
    mutable const void* last_recorder = nullptr;  // the location that has the last one, if any has
    mutable Neighbourhood neighbourhood;

    bool is_known() const { return id != journal::no_communicator; }
    bool is_inter() const { return remote_group != 0; }
};

// The process's live communicators, by handle. A window or file is kept as a copy of its communicator with
// an id of its own; no library gives it a handle that a communicator has.
namespace communicators {

// Entries are reused and never freed, so a thread may look at one that another is retiring.
struct Entry {
    std::atomic<uint64_t> handle = 0;
    Communicator communicator;
};

inline std::array<std::atomic<const Entry*>, 8192> recently_used;

// MPICH's handles count up, and Open MPI's are the addresses of objects of 512 bytes or so.
inline std::atomic<const Entry*>& recent_slot(uint64_t handle) {
    return recently_used[(handle ^ handle >> 9) % recently_used.size()];
}

const Communicator& find_under_lock(uint64_t handle) noexcept;

// Safe for any value of `handle`. The result holds until the communicator is freed.
template <typename Object>
const Communicator& find(Object handle) {
    const Entry* entry = recent_slot(bits(handle)).load(std::memory_order_acquire);
    if (entry != nullptr && entry->handle.load(std::memory_order_acquire) == bits(handle)) [[likely]] {
        return entry->communicator;
    }
    return find_under_lock(bits(handle));
}

// These two define a new communicator in the journal, and return its id.
uint32_t add(journal::JournalWriter& journal, MPI_Comm handle, journal::Origin origin, uint32_t parent,
             int tag);
// It asks MPI nothing, since the handle from MPI_Comm_idup may not be used yet.
uint32_t add_duplicate(journal::JournalWriter& journal, MPI_Comm handle, const Communicator& original);

// These return the new id, or 0 if there is none.
uint32_t add_resource(journal::JournalWriter& journal, uint64_t handle, const Communicator& over,
                      journal::ResourceDefinition definition);
uint32_t add_deleted_file(journal::JournalWriter& journal, const std::string& path);
uint32_t add_group(journal::JournalWriter& journal, MPI_Group group);
uint32_t add_group(journal::JournalWriter& journal, const std::vector<int>& world_ranks);

// Does nothing if another thread has already been given the handle for a new communicator.
void remove(uint64_t handle, uint32_t id);

}  // namespace communicators
}  // namespace rankscope::mpi
#pragma GCC visibility pop
