#pragma once

#include <sched.h>

#include <filesystem>

// What the system tells of this process.
namespace rankscope::tools {

// The program is PREFIX/bin/rankscope, wherever PREFIX has been moved to.
inline std::filesystem::path installation_prefix() {
    return std::filesystem::canonical("/proc/self/exe").parent_path().parent_path();
}

inline unsigned usable_cpus() {
    cpu_set_t sets[8];  // Linux has at most 8,192 CPUs
    return sched_getaffinity(0, sizeof sets, sets) == 0 ? CPU_COUNT_S(sizeof sets, sets) : 1;
}

}  // namespace rankscope::tools
