#include "pmpi/admission.hpp"

#include <algorithm>

namespace rankscope::mpi {
namespace {

bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
    return std::any_of(starts.begin(), starts.end(),
                       [&](std::string_view start) { return text.starts_with(start); });
}

// A call within a call comes from MPI itself, from a tool further down the chain, or from one of the
// application's callbacks. Only the last is recorded: its messages have their other halves elsewhere.
bool comes_from_callback(Name name, std::string_view module) {
    if (starts_with_any(module, {"libmpi_mpifh", "libmpi_usempi", "libmpichfort", "libmpifort"})) return true;
    return name == standard_name &&
           !starts_with_any(module, {"libmpi.so", "libmpich.so", "mca_", "libmca_", "libopen-", "for-lib"});
}

}  // namespace

Thread* admit_unusual(const Region& region, Name name, Caller caller) noexcept {
    Thread* thread = Thread::current();
    if (thread == nullptr) {
        const std::string_view function = region.name;
        if (function == "MPI_Init" || function == "MPI_Init_thread") Process::start();
        return Thread::attach();
    }
    if (thread->is_in_own_work()) return nullptr;
    bool admitted = false;
    thread->off_the_hot_path([&] {
        admitted = comes_from_callback(name, thread->process().modules().name_at(caller.return_address));
    });
    return admitted ? thread : nullptr;
}

}  // namespace rankscope::mpi
