#include "preload/runtime/cpu_load.hpp"

#include <fmt/format.h>
#include <sys/resource.h>
#include <unistd.h>

#include "config/system/kernel_files.hpp"
#include "config/text/text.hpp"
#include "writers/clock/clock.hpp"

namespace rankscope {
namespace {

uint64_t number(std::string_view text) {
    return parse_number(text).value_or(0);
}

// A CPU's line is "cpuN user nice system idle iowait ...". Only the last two are exact; the others are
// sampled.
std::map<uint32_t, uint64_t> read_idle_times() {
    const uint64_t tick_ns = 1'000'000'000 / sysconf(_SC_CLK_TCK);
    std::map<uint32_t, uint64_t> times;
    for (const std::string& line : kernel_lines("/proc/stat")) {
        if (!line.starts_with("cpu")) break;
        const std::vector<std::string> words = split(line, ' ');
        if (const auto cpu = parse_number(words[0].substr(3)); cpu && words.size() > 5)
            times[*cpu] = (number(words[4]) + number(words[5])) * tick_ns;
    }
    return times;
}

// The quota may be that of any cgroup above the process's own. Version 2 names no controller.
uint64_t read_throttled_time() {
    uint64_t sum = 0;
    for (const std::string& line : kernel_lines("/proc/self/cgroup")) {
        const size_t first = line.find(':') + 1;
        const size_t second = line.find(':', first);
        if (second == std::string::npos) continue;
        const std::string controllers = line.substr(first, second - first);
        if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
        std::string path = line.substr(second + 1) + (line.ends_with('/') ? "" : "/");
        while (path.starts_with('/')) {
            path.resize(path.rfind('/'));
            const std::string file = fmt::format("/sys/fs/cgroup/{}{}/cpu.stat", controllers, path);
            sum += controllers.empty() ? 1000 * number(kernel_setting(file, "throttled_usec"))
                                       : number(kernel_setting(file, "throttled_time"));
        }
    }
    return sum;
}

// The children that it has waited for, as after popen, did the job's work too.
uint64_t read_childrens_time() {
    rusage children{};
    getrusage(RUSAGE_CHILDREN, &children);
    auto ns = [](timeval time) { return time.tv_sec * 1'000'000'000 + time.tv_usec * 1000; };
    return ns(children.ru_utime) + ns(children.ru_stime);
}

}  // namespace

CpuLoadMeter::CpuLoadMeter()
    : idle_ns_(read_idle_times()),
      time_ns_(Clock::nanoseconds(CLOCK_MONOTONIC)),
      process_ns_(Clock::nanoseconds(CLOCK_PROCESS_CPUTIME_ID)),
      children_ns_(read_childrens_time()),
      throttled_ns_(read_throttled_time()) {}

std::optional<journal::CpuLoad> CpuLoadMeter::read(const std::set<uint32_t>& cpus,
                                                   uint64_t companion_ns) const {
    const CpuLoadMeter now;
    uint64_t idle = 0;
    for (const uint32_t cpu : cpus) {
        if (!idle_ns_.contains(cpu) || !now.idle_ns_.contains(cpu)) return std::nullopt;
        idle += now.idle_ns_.at(cpu) - std::min(now.idle_ns_.at(cpu), idle_ns_.at(cpu));
    }
    const uint64_t all = cpus.size() * (now.time_ns_ - time_ns_);
    const uint64_t others_ns = now.children_ns_ - children_ns_ + companion_ns;
    return journal::CpuLoad{all - std::min(all, idle), now.process_ns_ - process_ns_ + others_ns,
                            now.throttled_ns_ - std::min(now.throttled_ns_, throttled_ns_), others_ns};
}

}  // namespace rankscope
