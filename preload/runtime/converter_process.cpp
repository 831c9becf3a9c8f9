#include "preload/runtime/converter_process.hpp"

#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <vector>

#include "preload/shim/interface.hpp"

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

}  // namespace

ConverterProcess::ConverterProcess(const std::filesystem::path& journal_stem, const journal::File& run_lock) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0) journal::throw_errno("socketpair");
    const journal::File theirs(ends[0]);
    socket_ = journal::File(ends[1]);

    std::string program = std::string(rankscope_shim.private_directory) + "/rankscope-convert";
    std::string stem = journal_stem;
    char* const arguments[] = {program.data(), stem.data(), nullptr};
    const std::vector<char*> environment = environment_without_preloads();

    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, theirs.descriptor(), STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, run_lock.descriptor(), STDOUT_FILENO);
    pid_t child = 0;
    const int error = posix_spawn(&child, program.c_str(), &actions, nullptr, arguments, environment.data());
    posix_spawn_file_actions_destroy(&actions);
    if (error != 0) throw std::system_error(error, std::generic_category(), program);
    // It forks and exits at once, so the application never finds a child that it did not start.
    TEMP_FAILURE_RETRY(waitpid(child, nullptr, 0));
}

void ConverterProcess::finish() {
    shutdown(socket_.descriptor(), SHUT_WR);
    char nothing = 0;
    TEMP_FAILURE_RETRY(read(socket_.descriptor(), &nothing, 1));
}

}  // namespace rankscope
