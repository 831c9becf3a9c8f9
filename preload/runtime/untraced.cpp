#include "preload/runtime/untraced.hpp"

#include <dlfcn.h>
#include <strings.h>

#include <atomic>
#include <climits>

#include "preload/runtime/say.hpp"
#include "preload/runtime/undisturbed.hpp"
#include "writers/journal/definitions.hpp"

namespace rankscope {
namespace {

// The first reason for each Runtime. There is no lock, which a forked child could find held. At worst a
// reason is recorded twice.
std::atomic<const journal::Untraced*> reasons[2];
std::atomic<journal::JournalWriter*> open_journal;

const void* library_at(const void* address) {
    Dl_info info;
    return address != nullptr && dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

// LLVM's runtime does not tell a tool that it has passed it over.
void look_for_disabled_tool() {
    const void* runtime = library_at(dlsym(RTLD_DEFAULT, "__kmpc_fork_call"));
    const void* tool = library_at(dlsym(RTLD_DEFAULT, "ompt_start_tool"));
    dlerror();
    if (runtime == nullptr) return;
    if (strcasecmp(environment_value("OMP_TOOL", "enabled"), "enabled") != 0) {
        rankscope_leave_untraced(Runtime::openmp, "OMP_TOOL disables its runtime's interface for tools");
    } else if (tool != library_at(&rankscope_shim) && tool != runtime) {  // the runtime's own asks the next
        rankscope_leave_untraced(Runtime::openmp, another_openmp_tool);
    }
}

}  // namespace

void record_untraced_in(journal::JournalWriter* journal) {
    open_journal = journal;
    for (const journal::Untraced* known : reasons) {
        if (known != nullptr && journal != nullptr) journal->define(*known);
    }
}

void look_for_untraced() {
    look_for_disabled_tool();
    for (const Runtime runtime : {Runtime::mpi, Runtime::openmp}) {
        if (char path[PATH_MAX]; rankscope_shim.find_deeply_bound(runtime, path))
            rankscope_leave_untraced(runtime, (path + std::string(" was opened with RTLD_DEEPBIND")).c_str());
    }
}

}  // namespace rankscope

void rankscope_leave_untraced(rankscope::Runtime runtime, const char* reason) noexcept try {
    using namespace rankscope;
    const Undisturbed undisturbed;
    auto added = std::make_unique<journal::Untraced>(journal::Untraced{
        runtime == Runtime::mpi ? journal::Untraced::mpi : journal::Untraced::openmp, reason});
    const journal::Untraced* none = nullptr;
    if (!reasons[static_cast<int>(runtime)].compare_exchange_strong(none, added.get())) return;
    const journal::Untraced& untraced = *added.release();
    if (journal::JournalWriter* journal = open_journal) journal->define(untraced);
    say_once_per_job(untraced.sentence());
} catch (const std::exception&) {
    rankscope::say(reason);
}
