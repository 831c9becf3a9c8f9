#include "config/system.hpp"

#include <dlfcn.h>
#include <link.h>
#include <sched.h>

namespace rankscope {

// This code is in PREFIX/bin/rankscope, or in a library in PREFIX/lib/rankscope.
std::filesystem::path installation_prefix() {
    Dl_info symbol{};
    link_map* module = nullptr;
    dladdr1(reinterpret_cast<void*>(&installation_prefix), &symbol, reinterpret_cast<void**>(&module),
            RTLD_DL_LINKMAP);
    if (module != nullptr && module->l_name[0] != '\0')
        return std::filesystem::path(module->l_name).parent_path() / "../..";
    std::error_code no_proc;
    return std::filesystem::read_symlink("/proc/self/exe", no_proc).parent_path().parent_path();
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
