// What the shim does when it is loaded, in every process.

#include "preload/shim/start.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "preload/shim/deep_binding.hpp"
#include "preload/shim/interface.hpp"
#include "preload/shim/launcher.hpp"
#include "preload/shim/lookup.hpp"
#include "preload/shim/mpi.hpp"
#include "preload/shim/openmp.hpp"

namespace {

char start_directory[PATH_MAX] = ".";
char private_directory[PATH_MAX];

}  // namespace

rankscope::Shim rankscope_shim = {
    start_directory, private_directory, nullptr, 0, 0, rankscope::shim::find_deeply_bound, nullptr};
__thread rankscope::Thread* rankscope_thread;

namespace rankscope::shim {
namespace {

void find_own_path(char* path) {
    Dl_info self;
    if (dladdr(&rankscope_shim, &self) == 0 || realpath(self.dli_fname, path) == nullptr) return;
    snprintf(private_directory, sizeof private_directory, "%.*s/rankscope",
             static_cast<int>(strrchr(path, '/') - path), path);
}

void at_exit(int status, void*) {
    if (rankscope_shim.at_exit != nullptr) rankscope_shim.at_exit(status);
}

}  // namespace

// Another library's constructor may call OpenMP before ours has run.
__attribute__((constructor)) void start() {
    static bool started = false;
    if (started) return;
    started = true;

    const int error = errno;
    rankscope_shim.loaded_at = time(nullptr);
    const bool launches = is_launcher();
    if (!launches) take_forwarded_variables();
    // Under `rankscope run`, that is where the job was started, wherever a script goes from there.
    const char* inherited =
        launches && getenv(tag_variable) == nullptr ? nullptr : getenv(start_directory_variable);
    if (inherited != nullptr) {
        snprintf(start_directory, sizeof start_directory, "%s", inherited);
    } else if (getcwd(start_directory, sizeof start_directory) == nullptr) {
        snprintf(start_directory, sizeof start_directory, ".");
    }
    char own_path[PATH_MAX] = "";
    find_own_path(own_path);
    // Its first call asks the dynamic linker, which a signal handler that unwinds the stack must not do.
    LoadedLibrary::under_lock([] {});
    look_for_linked_mpi();
    look_for_linked_openmp();
    if (launches) prepare_launch(own_path);
    // Unlike atexit, this is not tied to our library's destructors. Being registered before the dynamic
    // linker's own handler, it runs after the destructors of all libraries.
    on_exit(at_exit, nullptr);
    errno = error;
}

}  // namespace rankscope::shim
