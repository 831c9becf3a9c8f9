#include "preload/runtime/host.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "preload/counters/kernel_files.hpp"
#include "preload/counters/text.hpp"
#include "writers/journal/file.hpp"

namespace rankscope {
namespace {

std::string cpu_model() {
    // As x86, POWER and Arm have it.
    for (const char* field : {"model name", "cpu\t", "CPU part"}) {
        if (std::string model = counters::kernel_setting("/proc/cpuinfo", field); !model.empty())
            return model;
    }
    return "";
}

// Containers on one machine differ in name and share the cycle counter. They may each shift the other clock.
std::string clock_identity(const Clock& clock, const std::string& host) {
    const std::string boot = counters::kernel_setting("/proc/sys/kernel/random/boot_id");
    const std::string machine = boot.empty() ? host : boot;
    return clock.counts_cycles() ? "cycles " + machine : fmt::format("monotonic {} {}", machine, host);
}

}  // namespace

std::vector<std::string> command_line(const std::string& process) {
    std::string text(16384, '\0');
    const journal::File file = journal::File::try_open(fmt::format("/proc/{}/cmdline", process), O_RDONLY);
    text.resize(file ? file.read_at(0, text.data(), text.size()) : 0);
    std::vector<std::string> words = counters::split(text, '\0');
    if (words.back().empty()) words.pop_back();
    return words;
}

journal::ProcessDefinition describe_process(const Clock& clock) {
    utsname system{};
    uname(&system);
    journal::ProcessDefinition process{};
    process.start = {clock.now()};
    process.pid = static_cast<uint32_t>(getpid());
    process.command = command_line("self");
    process.host = system.nodename;
    process.clock = clock_identity(clock, process.host);
    process.kernel = fmt::format("{} {} {}", system.sysname, system.release, system.machine);
    process.cpu = cpu_model();
    return process;
}

}  // namespace rankscope
