#include "preload/runtime/host.hpp"

#include <fmt/format.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "config/basics/kernel_files.hpp"

namespace rankscope {
namespace {

std::string cpu_model() {
    // As x86, POWER and Arm have it.
    for (const char* field : {"model name", "cpu\t", "CPU part"}) {
        if (std::string model = kernel_setting("/proc/cpuinfo", field); !model.empty()) return model;
    }
    return "";
}

// Containers on one machine differ in name and share the cycle counter. They may each shift the other clock.
std::string clock_identity(const Clock& clock, const std::string& host) {
    const std::string boot = kernel_setting("/proc/sys/kernel/random/boot_id");
    const std::string machine = boot.empty() ? host : boot;
    return clock.counts_cycles() ? "cycles " + machine : fmt::format("monotonic {} {}", machine, host);
}

}  // namespace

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
