#pragma once

#include <sys/types.h>

#include <optional>
#include <string>
#include <vector>

namespace rankscope {

struct ProcessStatus {
    pid_t id = 0;
    std::string name;  // its first 15 letters
    char state = 0;    // as ps has it
    // By a signal. Its state is that of a running process until its memory has been freed.
    bool is_dying = false;
    pid_t parent = 0;
    pid_t group = 0;
    bool has_terminal = false;
    int threads = 0;
    std::string start;  // tells it from an earlier process of the same id

    static std::optional<ProcessStatus> of(pid_t id);

    // In the environment that it started with. False if that cannot be read.
    bool has_variable(const std::string& variable) const;
    // The word after `option` on its command line, or an empty text.
    std::string argument(const std::string& option) const;
    // Equal for no other process, on any host.
    std::string identity() const;
};

// This process's parent comes first. In a container the list may end early.
std::vector<ProcessStatus> ancestors();

}  // namespace rankscope
