#include "config/environment/slurm.hpp"

#include <unistd.h>

#include <algorithm>

#include "config/environment/ancestors.hpp"
#include "config/environment/variables.hpp"
#include "config/system/kernel_files.hpp"

namespace rankscope {
namespace {

// The task's parent calls itself "slurmstepd: [JOB.STEP]", but some sites hide root's processes.
bool is_batch_script(const ProcessStatus& task) {
    if (task.name == "slurm_script") return true;
    const std::vector<std::string> words = command_line(std::to_string(task.parent));
    return !words.empty() && words[0].find(".batch") != std::string::npos;
}

// Unlike a wrapper script, such a shell gives commands process groups of their own, and has only options.
bool is_interactive_shell(const ProcessStatus& task) {
    if (task.id == getpid() || !task.has_terminal) return false;
    const std::vector<std::string> words = command_line(std::to_string(task.id));
    return task.group != getpgrp() || words.empty() ||
           std::all_of(words.begin() + 1, words.end(),
                       [](const auto& word) { return word.starts_with('-'); });
}

}  // namespace

bool is_rank_of_slurm_step() {
    if (getenv("SLURM_STEP_NUM_TASKS") == nullptr) return false;
    // This alone proves nothing: steps that are started from the shell inherit it.
    const bool may_have_terminal = getenv("SLURM_PTY_PORT") != nullptr;
    if (const auto task = ProcessStatus::of(atoi(environment_value("SLURM_TASK_PID"))))
        return !is_batch_script(*task) && !(may_have_terminal && is_interactive_shell(*task));
    // A container may hide the task.
    return !may_have_terminal;
}

}  // namespace rankscope
