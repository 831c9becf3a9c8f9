#include "config/system/cpus.hpp"

#include <sched.h>

namespace rankscope {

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
