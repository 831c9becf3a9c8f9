#include "preload/runtime/host.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>

#include "writers/journal/file.hpp"

namespace rankscope {
namespace {

// Reading all of /proc/cpuinfo takes milliseconds on a large host.
std::string cpu_model() {
    for (const std::string& line : first_pieces("/proc/cpuinfo", '\n', 1024)) {
        const size_t colon = line.find(": ");
        const bool names_it = line.starts_with("model name") || line.starts_with("cpu\t") ||  // x86, POWER
                              line.starts_with("CPU part");                                   // Arm
        if (names_it && colon != std::string::npos) return line.substr(colon + 2);
    }
    return "";
}

// Containers on one machine differ in name and share the cycle counter. They may each shift the other clock.
std::string clock_identity(const Clock& clock, const std::string& host) {
    const auto boot = first_pieces("/proc/sys/kernel/random/boot_id", '\n', 64);
    const std::string machine = boot.empty() ? host : boot.front();
    return clock.counts_cycles() ? "cycles " + machine : fmt::format("monotonic {} {}", machine, host);
}

}  // namespace

std::vector<std::string> first_pieces(const std::string& path, char separator, size_t most_bytes) {
    std::string text(most_bytes, '\0');
    const journal::File file = journal::File::try_open(path, O_RDONLY);
    text.resize(file ? file.read_at(0, text.data(), text.size()) : 0);
    std::vector<std::string> pieces;
    for (size_t start = 0; start < text.size(); start += pieces.back().size() + 1) {
        pieces.push_back(text.substr(start, text.find(separator, start) - start));
    }
    return pieces;
}

journal::ProcessDefinition describe_process(const Clock& clock) {
    utsname system{};
    uname(&system);
    journal::ProcessDefinition process{};
    process.start = {clock.now()};
    process.pid = static_cast<uint32_t>(getpid());
    process.command = first_pieces("/proc/self/cmdline", '\0', 16384);
    process.host = system.nodename;
    process.clock = clock_identity(clock, process.host);
    process.kernel = fmt::format("{} {} {}", system.sysname, system.release, system.machine);
    process.cpu = cpu_model();
    return process;
}

std::vector<uint32_t> allowed_cpus(pid_t thread) {
    cpu_set_t sets[8];  // Linux has at most 8,192 CPUs
    std::vector<uint32_t> cpus;
    if (sched_getaffinity(thread, sizeof sets, sets) != 0) return cpus;
    const auto count = static_cast<size_t>(CPU_COUNT_S(sizeof sets, sets));
    for (uint32_t cpu = 0; cpus.size() < count; ++cpu) {
        if (CPU_ISSET_S(cpu, sizeof sets, sets)) cpus.push_back(cpu);
    }
    return cpus;
}

}  // namespace rankscope
