// All that the shim does in a process that never calls MPI or OpenMP.

#include "preload/shim/start.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cerrno>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "preload/shim/interface.hpp"

namespace {

char start_directory[PATH_MAX] = ".";
char private_directory[PATH_MAX];

}  // namespace

rankscope::Shim rankscope_shim = {start_directory, private_directory, nullptr};
__thread rankscope::Thread* rankscope_thread;

namespace rankscope::shim {
namespace {

bool is_launcher() {
    // Debian's are called mpirun.openmpi, mpiexec.hydra and so on.
    const char* program = program_invocation_short_name;
    const size_t length = strcspn(program, ".");
    const char* const names[] = {"mpirun", "mpiexec", "orterun", "prterun", "srun"};
    for (const char* name : names) {
        if (strlen(name) == length && strncmp(program, name, length) == 0) return true;
    }
    return false;
}

void name_the_run() {
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    char id[80];
    snprintf(id, sizeof id, "%ld.%ld-%d", static_cast<long>(now.tv_sec), now.tv_nsec, getpid());
    setenv(run_variable, id, 1);
    setenv(start_directory_variable, start_directory, 1);
}

void find_private_directory() {
    Dl_info self;
    char path[PATH_MAX];
    if (dladdr(&rankscope_shim, &self) == 0 || realpath(self.dli_fname, path) == nullptr) return;
    *strrchr(path, '/') = '\0';
    snprintf(private_directory, sizeof private_directory, "%.*s/rankscope", PATH_MAX - 16, path);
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
    const char* inherited = is_launcher() ? nullptr : getenv(start_directory_variable);
    if (inherited != nullptr) {
        snprintf(start_directory, sizeof start_directory, "%s", inherited);
    } else if (getcwd(start_directory, sizeof start_directory) == nullptr) {
        snprintf(start_directory, sizeof start_directory, ".");
    }
    find_private_directory();
    if (is_launcher()) name_the_run();
    // Unlike atexit, this is not tied to our library's destructors. Being registered before the dynamic
    // linker's own handler, it runs after the destructors of all libraries.
    on_exit(at_exit, nullptr);
    errno = error;
}

}  // namespace rankscope::shim
