#include "preload/runtime/hidden_process.hpp"

#include <fcntl.h>
#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <functional>
#include <memory>

#include "config/system/signals_blocked.hpp"
#include "writers/journal/file.hpp"

// The name that sanitizers do not take for a fork.
extern "C" int __clone(int (*function)(void*), void* stack, int flags, void* argument, ...);

namespace rankscope {
namespace {

// Whatever else is preloaded is meant for the application.
std::vector<char*> environment_without_preloads() {
    std::vector<char*> variables;
    for (char** variable = environ; variable != nullptr && *variable != nullptr; ++variable) {
        if (!std::string_view(*variable).starts_with("LD_PRELOAD=")) variables.push_back(*variable);
    }
    variables.push_back(nullptr);
    return variables;
}

// The parent of the hidden process. It shares the application's memory, and ends without a SIGCHLD.
struct GoBetween {
    std::function<void()> spawn;
    bool stays;
    std::atomic<bool> has_spawned = false;
    std::array<std::max_align_t, size_t{64} * 1024 / sizeof(std::max_align_t)> stack;

    static int run(void* data) {
        GoBetween& self = *static_cast<GoBetween*>(data);
        self.spawn();
        self.has_spawned = true;
        // Not through `wait`, which uses the variables of the thread that made this.
        if (self.stays) syscall(SYS_wait4, -1, nullptr, 0, nullptr);
        return 0;
    }
};

// An orphan goes to the nearest process that has asked for orphans, or else to the first of its container.
// The application can stop asking for a moment. If it is the first, the go-between must stay.
void run_in_go_between(std::function<void()> spawn) {
    std::unique_ptr<GoBetween> go_between(new GoBetween);
    go_between->spawn = std::move(spawn);
    go_between->stays = getpid() == 1;
    int adopts_orphans = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans);
    if (adopts_orphans != 0) prctl(PR_SET_CHILD_SUBREAPER, 0);
    const SignalsBlocked blocked;
    const pid_t child = __clone(GoBetween::run, go_between->stack.end(),
                                CLONE_VM | (go_between->stays ? CLONE_FILES : CLONE_VFORK), go_between.get());
    const int error = errno;
    if (child > 0 && go_between->stays) {
        for (const GoBetween* kept = go_between.release(); !kept->has_spawned;) sched_yield();
    } else if (child > 0) {
        waitpid(child, nullptr, __WALL);
    }
    if (adopts_orphans != 0) prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (child < 0) throw std::system_error(error, std::generic_category(), "cannot start a process");
}

}  // namespace

void start_hidden_process(const std::string& program, const std::vector<int>& descriptors) {
    char* const arguments[] = {const_cast<char*>(program.c_str()), nullptr};
    const std::vector<char*> environment = environment_without_preloads();

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    // Out of the way of the numbers that they are to get.
    std::vector<journal::File> copies;
    const int count = static_cast<int>(descriptors.size());
    for (int number = 0; number < count; ++number) {
        if (descriptors[number] < 0) {
            posix_spawn_file_actions_addopen(&actions, number, "/dev/null", O_WRONLY, 0);
        } else {
            copies.emplace_back(fcntl(descriptors[number], F_DUPFD_CLOEXEC, count));
            posix_spawn_file_actions_adddup2(&actions, copies.back().descriptor(), number);
        }
    }
    int error = 0;
    run_in_go_between([&] {
        error = posix_spawn(nullptr, program.c_str(), &actions, nullptr, arguments, environment.data());
    });
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), program);
}

}  // namespace rankscope
