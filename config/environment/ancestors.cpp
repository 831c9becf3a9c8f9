#include "config/environment/ancestors.hpp"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "config/system/kernel_files.hpp"
#include "config/text/text.hpp"

namespace rankscope {

std::optional<ProcessStatus> ProcessStatus::of(pid_t id) {
    // The name is in brackets, and may hold anything.
    const std::string line = kernel_setting(fmt::format("/proc/{}/stat", id));
    const size_t name_start = line.find('(') + 1;
    const size_t name_end = line.rfind(") ");
    if (name_end == std::string::npos) return std::nullopt;
    const std::vector<std::string> fields = split(line.substr(name_end + 2), ' ');
    const auto field = [&](size_t number_in_manual) { return fields[number_in_manual - 3]; };
    if (fields.size() < 29) return std::nullopt;
    const auto has_bit = [&](size_t number_in_manual, int bit) {
        return (strtoull(field(number_in_manual).c_str(), nullptr, 10) >> bit & 1) != 0;
    };
    // SIGKILL is pending until the process is given a CPU. From then on it has the flag PF_SIGNALED.
    constexpr int signaled_flag = 10;
    return ProcessStatus{.id = id,
                         .name = line.substr(name_start, name_end - name_start),
                         .state = field(3)[0],
                         .is_dying = has_bit(31, SIGKILL - 1) || has_bit(9, signaled_flag),
                         .parent = atoi(field(4).c_str()),
                         .group = atoi(field(5).c_str()),
                         .has_terminal = field(7) != "0",
                         .threads = atoi(field(20).c_str()),
                         .start = field(22)};
}

bool ProcessStatus::has_variable(const std::string& variable) const {
    const std::string all = '\0' + joined(kernel_lines(fmt::format("/proc/{}/environ", id)), "\n");
    return all.find('\0' + variable + '=') != std::string::npos;
}

std::string ProcessStatus::argument(const std::string& option) const {
    const std::vector<std::string> words = command_line(std::to_string(id));
    const auto found = std::ranges::find(words, option);
    return words.end() - found > 1 ? found[1] : "";
}

std::string ProcessStatus::identity() const {
    struct stat container {};
    stat("/proc/self/ns/pid", &container);
    return fmt::format("{} {} {} {};", kernel_setting("/proc/sys/kernel/random/boot_id"), container.st_ino,
                       id, start);
}

std::vector<ProcessStatus> ancestors() {
    constexpr size_t most = 32;
    std::vector<ProcessStatus> found;
    for (auto next = ProcessStatus::of(getppid()); next && found.size() < most;
         next = ProcessStatus::of(found.back().parent))
        found.push_back(*next);
    return found;
}

}  // namespace rankscope
