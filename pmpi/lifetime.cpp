#include "pmpi/lifetime.hpp"

#include <cstring>

#include "pmpi/constructors.hpp"
#include "pmpi/poll.hpp"
#include "preload/runtime/untraced.hpp"

namespace rankscope::mpi {
namespace {

journal::MpiStarted describe_world() {
    int rank = 0;
    int ranks = 0;
    library.Comm_rank(MPI_COMM_WORLD, &rank);
    library.Comm_size(MPI_COMM_WORLD, &ranks);
    std::vector<char> version(MPI_MAX_LIBRARY_VERSION_STRING + 1);
    int length = 0;
    library.Get_library_version(version.data(), &length);
    return {static_cast<uint32_t>(rank),
            static_cast<uint32_t>(ranks),
            {version.data(), std::strcspn(version.data(), ",\n")}};
}

}  // namespace

// A process that dies inside MPI_Init is a rank all the same.
void record_attempt(Call& call) {
    call.thread().off_the_hot_path([&] {
        Process& process = call.thread().process();
        process.journal().define(journal::MpiStarted{process.launch().rank, process.launch().ranks, ""});
        process.directory().raise_flag(journal::RunDirectory::mpi_flag);
    });
}

void record_start(Call& call) {
    call.returned();
    call.thread().off_the_hot_path([&] {
        const journal::MpiStarted started = describe_world();
        call.thread().process().journal().define(started);
        call.thread().process().placement().start_afresh(call.thread().location());
        learn_common_types();
        // MPI has just loaded its components, which would else be listed in the application's next call.
        call.thread().process().modules().name_at(0);
        PollRun::set_clock_rate(call.thread().process().clock().ns_per_tick());
        scope::start(call.thread(), started.rank, started.ranks);
    });
    const uint32_t world = define(call, MPI_COMM_WORLD, journal::Origin::world, journal::no_communicator);
    const uint32_t self = define(call, MPI_COMM_SELF, journal::Origin::self, journal::no_communicator);
    call.record(journal::CommunicatorsChanged{call.returned(), true, world, world, self});
    call.leave();
    scope::announce_start(call.thread());
}

// MPI_Finalize mostly waits, so the converter can load meanwhile.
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
    call.thread().off_the_hot_path([&] {
        communicators::remove(bits(MPI_COMM_WORLD), world);
        call.thread().process().journal().define(journal::MpiFinished{});
    });
}

}  // namespace rankscope::mpi
