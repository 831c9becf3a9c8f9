#include "pmpi/lifetime.hpp"

#include <cstring>

#include "pmpi/constructors.hpp"
#include "pmpi/poll.hpp"
#include "preload/runtime/untraced.hpp"

namespace rankscope::mpi {
namespace {

std::atomic<bool> was_started = false;

journal::MpiStarted describe_world() {
    const auto [rank, ranks] = world::own_place();
    std::vector<char> version(MPI_MAX_LIBRARY_VERSION_STRING + 1);
    int length = 0;
    library.Get_library_version(version.data(), &length);
    return {static_cast<uint32_t>(rank),
            static_cast<uint32_t>(ranks),
            {version.data(), std::strcspn(version.data(), ",\n")}};
}

// Sessions may start MPI again and again. Settings and measurements count from the first time.
void define_start(Thread& thread) {
    const journal::MpiStarted started = describe_world();
    thread.process().define_rank(started);
    if (was_started.exchange(true)) return;
    thread.process().placement().start_afresh(thread.location());
    learn_common_types();
    // MPI has just loaded its components, which would else be listed in the application's next call.
    thread.process().modules().name_at(0);
    PollRun::set_clock_rate(thread.process().clock().ns_per_tick());
    scope::start(thread, started.rank, started.ranks);
}

// This is recorded even if the call is not, since totals take their phase from it.
void record_sessions(Call& call, bool are_open) {
    call.thread().write(journal::SessionsChanged{call.returned(), are_open});
}

}  // namespace

bool has_started() {
    return was_started;
}

void record_attempt(Call& call) {
    if (!was_started) call.thread().off_the_hot_path([&] { call.thread().process().begin_mpi_init(); });
}

void record_start(Call& call) {
    call.returned();
    call.thread().off_the_hot_path([&] {
        world::set_communicator_exists(true);
        define_start(call.thread());
    });
    const uint32_t world = define(call, MPI_COMM_WORLD, journal::Origin::world, journal::no_communicator);
    const uint32_t self = define(call, MPI_COMM_SELF, journal::Origin::self, journal::no_communicator);
    call.record(journal::CommunicatorsChanged{call.returned(), true, world, world, self});
    call.leave();
    scope::announce_start(call.thread());
}

void prepare_for_end(Call& call) {
    call.thread().off_the_hot_path([&] {
        call.thread().process().modules().copy_replaced_files();
        look_for_untraced();
        try {
            call.thread().process().placement().finish();
            call.thread().process().prepare_for_exit();
        } catch (const std::system_error&) {
            // It is tried again at exit, and reported then.
        }
    });
}

void record_end(Call& call) {
    call.thread().read_all_counters();
    const uint32_t world = communicators::find(MPI_COMM_WORLD).id;
    call.record(journal::CommunicatorsChanged{call.returned(), false, world, world,
                                              communicators::find(MPI_COMM_SELF).id});
    bool has_sessions = false;
    call.thread().off_the_hot_path([&] {
        communicators::remove(bits(MPI_COMM_WORLD), world);
        call.thread().process().journal().define(journal::MpiFinished{});
        world::set_communicator_exists(false);
        has_sessions = world::is_open();
    });
    if (has_sessions) record_sessions(call, true);
}

void record_session_start(Call& call, MPI_Session session) {
    call.returned();
    bool is_first = false;
    call.thread().off_the_hot_path([&] {
        is_first = !world::is_open();
        world::add_session(session);
        if (is_first) define_start(call.thread());
    });
    if (!is_first) return;
    record_sessions(call, true);
    call.leave();
    scope::announce_start(call.thread());
}

// Another session may follow, so what cannot be undone is left to the exit.
void record_session_end(Call& call) {
    call.returned();
    bool is_last = false;
    call.thread().off_the_hot_path([&] {
        is_last = !world::is_open();
        if (!is_last) return;
        define_omissions(call.thread().process().journal());
        call.thread().process().journal().define(journal::MpiFinished{});
    });
    if (is_last) record_sessions(call, false);
}

}  // namespace rankscope::mpi
