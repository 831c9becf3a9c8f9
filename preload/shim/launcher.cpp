#include "preload/shim/launcher.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>

#include "preload/shim/interface.hpp"

namespace rankscope::shim {
namespace {

// Open MPI passes a variable to other hosts only if its name starts with OMPI_. Other launchers pass all.
template <typename Visit>
void for_each_forwarded(Visit visit) {
    const char* const names[] = {config_variable, output_variable,          overrides_variable,  tag_variable,
                                 run_variable,    start_directory_variable, config_copy_variable};
    for (const char* name : names) {
        char alias[64];
        snprintf(alias, sizeof alias, "OMPI_%s", name);
        visit(name, alias);
    }
}

void name_the_run() {
    timespec now{};
    clock_gettime(CLOCK_REALTIME, &now);
    char id[80];
    snprintf(id, sizeof id, "%ld.%ld-%d", static_cast<long>(now.tv_sec), now.tv_nsec, getpid());
    setenv(run_variable, id, 1);
    setenv(start_directory_variable, rankscope_shim.start_directory, 1);
}

void copy_the_config() {
    unsetenv(config_copy_variable);
    const char* name = environment_value(config_variable, default_config_name);
    const int directory = open(rankscope_shim.start_directory, O_PATH | O_CLOEXEC);
    if (directory < 0) return;
    const int file = openat(directory, name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    close(directory);
    if (file < 0) return;
    static char copy[largest_config + 4096 + 2];
    const int start = snprintf(copy, sizeof copy, "%.4096s\n", name);
    // Unlike `read`, this takes nothing from a pipe that the ranks mean to read.
    const ssize_t size = pread(file, copy + start, largest_config, 0);
    if (size >= 0) setenv(config_copy_variable, copy, 1);
    close(file);
}

// The daemon's command passes through a remote shell, unquoted.
bool is_plain(const char* text) {
    return text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789/._+-@,%=:")] ==
           '\0';
}

// Open MPI's daemon on each host is started with the preload, and its ranks inherit that as local ones do
// mpirun's. Its list of variables to export would clash with the user's -x, and an agent for starting the
// ranks would change how the program is found.
void preload_daemons(const char* agent_variable, const char* daemon, const char* shim_path) {
    const char* agent = getenv(agent_variable);
    if (agent != nullptr && strstr(agent, shim_path) != nullptr) return;
    // Under a batch system the daemons inherit the user's other preloads, and must keep them.
    const char* all = getenv("LD_PRELOAD");
    const bool keeps_all = all != nullptr && strstr(all, shim_path) != nullptr && is_plain(all);
    char* command = nullptr;
    if (asprintf(&command, "/usr/bin/env LD_PRELOAD=%s %s", keeps_all ? all : shim_path,
                 agent != nullptr ? agent : daemon) < 0)
        return;
    setenv(agent_variable, command, 1);
    free(command);
}

bool is_named(const char* name) {
    // Debian's launchers are called mpirun.openmpi, mpiexec.hydra and so on.
    const char* program = program_invocation_short_name;
    return strcspn(program, ".") == strlen(name) && strncmp(program, name, strlen(name)) == 0;
}

bool may_be_open_mpis() {
    return is_named("mpirun") || is_named("mpiexec") || is_named("orterun") || is_named("prterun");
}

}  // namespace

bool has_argument(const char* wanted) {
    FILE* words = fopen("/proc/self/cmdline", "re");
    if (words == nullptr) return false;
    char* word = nullptr;
    size_t size = 0;
    bool found = false;
    while (!found && getdelim(&word, &size, '\0', words) > 0)
        found = strcspn(word, "=") == strlen(wanted) && strncmp(word, wanted, strlen(wanted)) == 0;
    free(word);
    fclose(words);
    return found;
}

// Not those that start a shell or a script, whose commands each have their own directory and config.
bool is_launcher() {
    return may_be_open_mpis() || is_named("jsrun") || (is_named("srun") && !has_argument("--pty")) ||
           (is_named("flux") && (has_argument("run") || has_argument("submit")));
}

void prepare_launch(const char* shim_path) {
    name_the_run();
    copy_the_config();
    if (!may_be_open_mpis()) return;
    for_each_forwarded([](const char* name, const char* alias) {
        const char* value = getenv(name);
        value != nullptr ? setenv(alias, value, 1) : unsetenv(alias);
    });

    if (*shim_path == '\0' || !is_plain(shim_path)) return;
    preload_daemons("OMPI_MCA_orte_launch_agent", "orted", shim_path);
    preload_daemons("PRTE_MCA_prte_launch_agent", "prted", shim_path);
    // Open MPI 5 cuts a parameter at its first = as it passes it on, so its daemons could not start others.
    setenv("PRTE_MCA_plm_ssh_no_tree_spawn", "1", 1);
}

void take_forwarded_variables() {
    for_each_forwarded([](const char* name, const char* alias) {
        if (const char* value = getenv(alias)) setenv(name, value, 0);
        // Left in place, it would undo a wrapper script's `unset`.
        unsetenv(alias);
    });
}

}  // namespace rankscope::shim
