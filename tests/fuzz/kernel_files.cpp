// Files of /proc and /sys. The linker leads the product's calls of `open` here.

#include <unistd.h>

#include "config/environment/ancestors.hpp"
#include "config/ranges.hpp"
#include "preload/counters/cpu_id.hpp"
#include "preload/counters/pmu.hpp"
#include "preload/runtime/cpu_load.hpp"
#include "tests/fuzz/target.hpp"
#include "writers/journal/module_file.hpp"

extern "C" int __real_open(const char* path, int flags, mode_t mode);

extern "C" int __wrap_open(const char* path, int flags, mode_t mode) {
    const std::string_view name = path;
    return __real_open(name.starts_with("/proc/") || name.starts_with("/sys/") ? "kernel-file" : path, flags,
                       mode);
}

// The input stands for every such file.
void fuzz(std::string_view input) {
    using namespace rankscope;
    write_file("kernel-file", input);
    if (const auto status = ProcessStatus::of(getpid())) {
        status->has_variable("PMI_FD");
        status->argument("--control-port");
    }
    for (const auto& [end, file] : MappedFile::all()) file.is_installed();
    CpuLoadMeter().read({0, 1}, 0);
    config::listed_numbers(kernel_setting("/sys/cpumask"));
    counters::cpu_id();
    for (const counters::Pmu& pmu : counters::Pmu::of_this_machine()) {
        counters::Event event;
        for (const std::string& name : pmu.named_events()) pmu.encode(name, event);
    }
}
