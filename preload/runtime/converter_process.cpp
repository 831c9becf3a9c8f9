#include "preload/runtime/converter_process.hpp"

#include <sched.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <functional>
#include <vector>

#include "preload/shim/interface.hpp"
#include "writers/run/conversion_request.hpp"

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

// Runs `work` in a child that shares this memory and ends without a SIGCHLD. What that starts is an orphan at
// once, so the application never hears of it.
void in_hidden_child(std::function<void()> work) {
    std::vector<std::max_align_t> stack(size_t{256} * 1024 / sizeof(std::max_align_t));
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const auto run = [](void* function) { return (*static_cast<std::function<void()>*>(function))(), 0; };
    const pid_t child = __clone(run, stack.data() + stack.size(), CLONE_VM | CLONE_VFORK, &work);
    const int error = errno;
    if (child > 0) waitpid(child, nullptr, __WALL);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    if (child < 0) throw std::system_error(error, std::generic_category(), "cannot start the converter");
}

}  // namespace

ConverterProcess::ConverterProcess(const std::filesystem::path& journal_stem, const journal::File& run_lock) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) journal::throw_errno("socketpair");
    const journal::File theirs(ends[0]);
    socket_ = journal::File(ends[1]);

    std::string program = std::string(rankscope_shim.private_directory) + "/rankscope-convert";
    std::string stem = journal_stem;
    std::string pid = std::to_string(getpid());
    char* const arguments[] = {program.data(), stem.data(), pid.data(), nullptr};
    const std::vector<char*> environment = environment_without_preloads();

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, theirs.descriptor(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, run_lock.descriptor(), STDOUT_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int error = 0;
    in_hidden_child([&] {
        error = posix_spawn(nullptr, program.c_str(), &actions, nullptr, arguments, environment.data());
    });
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), program);
}

std::optional<ConverterProcess> ConverterProcess::try_start_hidden(const std::filesystem::path& journal_stem,
                                                                   const journal::File& run_lock) try {
    // An orphan goes to the first process of its container, or to the nearest that has asked for orphans.
    int adopts_orphans = 0;
    prctl(PR_GET_CHILD_SUBREAPER, &adopts_orphans);
    if (getpid() == 1 || adopts_orphans != 0) return std::nullopt;
    return ConverterProcess(journal_stem, run_lock);
} catch (const std::system_error&) {
    return std::nullopt;
}

bool ConverterProcess::request_conversion() {
    return journal::ConversionRequest().send(socket_.descriptor());
}

void ConverterProcess::finish() {
    shutdown(socket_.descriptor(), SHUT_WR);
    char nothing = 0;
    TEMP_FAILURE_RETRY(read(socket_.descriptor(), &nothing, 1));
}

}  // namespace rankscope
