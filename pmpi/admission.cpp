#include "pmpi/admission.hpp"

#include "preload/runtime/module_kinds.hpp"

namespace rankscope::mpi {
namespace {

// MPI's own I/O layer calls some functions by their standard names, but none of these.
bool is_foreign_to_mpi_io(const Function& function) {
    return function.group == Group::point_to_point || function.group == Group::request ||
           function.group == Group::communicator ||
           (function.group == Group::collective && std::string_view(function.region.name) != "MPI_Ialltoall");
}

// A call within a call comes from MPI itself, from a tool further down the chain, or from one of the
// application's callbacks. Only the last is recorded: its messages have their other halves elsewhere.
// A callback that ends in a tail call leaves MPI's own return address.
bool comes_from_callback(const Function& function, Name name, std::string_view module) {
    if (is_mpi_binding(module)) return true;
    if (name == profiling_name || is_back_end(module)) return false;
    return !is_mpi_itself(module) || is_foreign_to_mpi_io(function);
}

}  // namespace

Thread* admit_unusual(const Function& function, Name name, Caller caller) noexcept {
    Thread* thread = Thread::current();
    if (thread == nullptr) {
        const std::string_view called = function.region.name;
        if (called.starts_with("MPI_Init") || called == "MPI_Session_init")
            Process::start(Process::Cause::mpi);
        return Thread::attach();
    }
    if (thread->is_in_own_work()) return nullptr;
    if (thread->is_idle_worker()) return thread->with_safe_location();
    bool admitted = false;
    thread->off_the_hot_path([&] {
        admitted =
            comes_from_callback(function, name, thread->process().modules().name_at(caller.return_address));
    });
    return admitted ? thread : nullptr;
}

}  // namespace rankscope::mpi
