#include "pmpi/world.hpp"

#include <numeric>

#include "preload/runtime/mutex.hpp"

namespace rankscope::mpi::world {
namespace {

struct State {
    Mutex mutex;
    bool has_communicator = false;
    std::vector<MPI_Session> sessions;
};

State& state() {
    static auto* const instance = new State();
    return *instance;
}

// The group is not kept, because it goes with its session. The lock keeps that session open meanwhile.
void with_group(auto use) {
    const std::lock_guard lock(state().mutex);
    MPI_Group group = MPI_GROUP_NULL;
    if (state().has_communicator) {
        library.Comm_group(MPI_COMM_WORLD, &group);
    } else if (!state().sessions.empty()) {
        library.Group_from_session_pset(state().sessions.back(), "mpi://WORLD", &group);
    }
    if (group == MPI_GROUP_NULL) return;
    use(group);
    library.Group_free(&group);
}

}  // namespace

void set_communicator_exists(bool exists) {
    const std::lock_guard lock(state().mutex);
    state().has_communicator = exists;
}

void add_session(MPI_Session session) {
    const std::lock_guard lock(state().mutex);
    state().sessions.push_back(session);
}

void remove_session(MPI_Session session) {
    const std::lock_guard lock(state().mutex);
    // A library may give the same handle for each session.
    std::vector<MPI_Session>& sessions = state().sessions;
    if (const auto found = std::ranges::find(sessions, session); found != sessions.end())
        sessions.erase(found);
}

bool is_open() {
    const std::lock_guard lock(state().mutex);
    return state().has_communicator || !state().sessions.empty();
}

Place own_place() {
    Place place;
    with_group([&](MPI_Group world) {
        library.Group_rank(world, &place.rank);
        library.Group_size(world, &place.size);
    });
    return place;
}

std::vector<int> ranks_of(MPI_Group group) {
    int size = 0;
    library.Group_size(group, &size);
    std::vector<int> ranks(size);
    std::vector<int> members(size, MPI_UNDEFINED);
    std::iota(ranks.begin(), ranks.end(), 0);
    with_group([&](MPI_Group world) {
        // Open MPI translates in quadratic time, even a group into itself.
        if (group == world) {
            members = ranks;
        } else {
            library.Group_translate_ranks(group, size, ranks.data(), world, members.data());
        }
    });
    if (std::ranges::find(members, MPI_UNDEFINED) != members.end()) members.clear();
    return members;
}

std::vector<int> ranks_of(MPI_Comm comm, decltype(Library::Comm_group) query) {
    MPI_Group group = MPI_GROUP_NULL;
    query(comm, &group);
    std::vector<int> members = ranks_of(group);
    library.Group_free(&group);
    return members;
}

}  // namespace rankscope::mpi::world
