#include "preload/runtime/host.hpp"

#include <fmt/format.h>
#include <sys/auxv.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "config/system/kernel_files.hpp"

namespace rankscope {
namespace {

std::string cpu_model() {
#if defined(__x86_64__)
    return kernel_setting("/proc/cpuinfo", "model name");
#elif defined(__aarch64__)
    return kernel_setting("/proc/cpuinfo", "CPU part");
#else
    return kernel_setting("/proc/cpuinfo", "cpu\t");
#endif
}

// Containers on one machine differ in name and share the cycle counter. They may each shift the other clock.
std::string clock_identity(const Clock& clock, const std::string& host) {
    const std::string boot = kernel_setting("/proc/sys/kernel/random/boot_id");
    const std::string machine = boot.empty() ? host : boot;
    return clock.counts_cycles() ? "cycles " + machine : fmt::format("monotonic {} {}", machine, host);
}

// A program that is started as `ld.so [OPTIONS] PROGRAM` has no interpreter in the kernel's eyes.
std::vector<std::string> program_and_arguments() {
    std::vector<std::string> words = command_line("self");
    if (getauxval(AT_BASE) != 0) return words;
    size_t program = 1;
    while (program < words.size() && words[program].starts_with("--"))
        program += words[program] == "--inhibit-cache" ? 1 : 2;
    if (program < words.size()) words.erase(words.begin(), words.begin() + static_cast<ptrdiff_t>(program));
    return words;
}

}  // namespace

journal::ProcessDefinition describe_process(const Clock& clock) {
    utsname system{};
    uname(&system);
    journal::ProcessDefinition process{};
    process.start = {clock.now()};
    process.pid = static_cast<uint32_t>(getpid());
    process.command = program_and_arguments();
    process.host = system.nodename;
    process.clock = clock_identity(clock, process.host);
    process.kernel = fmt::format("{} {} {}", system.sysname, system.release, system.machine);
    process.cpu = cpu_model();
    return process;
}

}  // namespace rankscope
