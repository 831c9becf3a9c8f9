#include "tools/counters/ceilings.hpp"

#include <sched.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <barrier>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <memory>
#include <nlohmann/json.hpp>
#include <thread>

#include "config/system/cpus.hpp"
#include "config/system/kernel_files.hpp"
#include "config/text/text.hpp"
#include "preload/counters/cpu_id.hpp"
#include "tools/counters/ceilings_file.hpp"
#include "tools/counters/flop_loops.hpp"

namespace rankscope::tools {
namespace {

using Cpus = std::vector<uint32_t>;
constexpr int tries = 4;

void pin_to(uint32_t cpu) {
    std::vector<unsigned long> mask(cpu / 64 + 1);
    mask.back() = 1UL << cpu % 64;
    sched_setaffinity(0, mask.size() * sizeof mask[0], reinterpret_cast<cpu_set_t*>(mask.data()));
}

// The least nanoseconds in which a thread on each CPU does `work(its number)`. The first try warms up.
double quickest_ns(const Cpus& cpus, auto work) {
    std::vector<std::chrono::steady_clock::time_point> times;
    times.reserve(tries + 2);
    std::barrier meeting(std::ssize(cpus),
                         [&]() noexcept { times.push_back(std::chrono::steady_clock::now()); });
    {
        std::vector<std::jthread> threads;
        threads.reserve(cpus.size());
        for (size_t number = 0; number < cpus.size(); ++number) {
            threads.emplace_back([&, number] {
                pin_to(cpus[number]);
                for (int turn = 0; turn <= tries; ++turn) {
                    work(number);
                    meeting.arrive_and_wait();
                }
            });
        }
    }
    std::chrono::duration<double, std::nano> quickest = times[1] - times[0];
    for (size_t turn = 2; turn < times.size(); ++turn)
        quickest = std::min<decltype(quickest)>(quickest, times[turn] - times[turn - 1]);
    return quickest.count();
}

// The widest instructions are not the fastest on every CPU, so all are tried.
void add_flop_rates(const Cpus& cpus, nlohmann::json& figures) {
    constexpr uint64_t rounds = 1'000'000;
    for (const FlopLoop& loop : flop_loops()) {
        if (loop.is_scalar && !loop.is_double) continue;
        const double flops = loop.flops_per_round * rounds * static_cast<double>(cpus.size());
        const char* key = loop.is_scalar ? "gflops_scalar" : loop.is_double ? "gflops" : "gflops_single";
        figures[key] =
            std::max(figures.value(key, 0.0), flops / quickest_ns(cpus, [&](size_t) { loop.run(rounds); }));
    }
}

// Of all caches that these CPUs use.
size_t cache_bytes(const Cpus& cpus) {
    std::map<std::string, size_t> caches;  // by the CPUs that share them
    for (const uint32_t cpu : cpus) {
        const std::string folder = "/sys/devices/system/cpu/cpu" + std::to_string(cpu) + "/cache/";
        for (const std::string& index : files_in(folder)) {
            const size_t size =
                1024 * parse_number(split(kernel_setting(folder + index + "/size"), 'K')[0]).value_or(0);
            size_t& known = caches[kernel_setting(folder + index + "/shared_cpu_list")];
            known = std::max(known, size);
        }
    }
    size_t sum = 0;
    for (const auto& [sharers, size] : caches) sum += size;
    return sum;
}

// Updating in place moves just the three words that it names. A separate result would be read first on some
// CPUs and not on others.
void update(double* __restrict sum, const double* __restrict term, size_t length) {
    for (size_t index = 0; index < length; ++index) sum[index] += 3 * term[index];
    asm volatile("" : : "r"(sum) : "memory");
}

double gb_per_s(const Cpus& cpus) {
    const auto memory = static_cast<size_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
    const size_t bytes = std::min(std::max(4 * cache_bytes(cpus), size_t{256} << 20), memory / 4);
    const size_t length = bytes / cpus.size() / 2 / sizeof(double);
    std::vector<std::unique_ptr<double[]>> arrays(cpus.size());
    for (auto& array : arrays) array = std::make_unique_for_overwrite<double[]>(2 * length);
    std::vector<char> is_filled(cpus.size());
    const double ns = quickest_ns(cpus, [&](size_t number) {
        double* array = arrays[number].get();
        // Each thread touches its own first, which puts it on that thread's NUMA node.
        if (std::exchange(is_filled[number], 1) == 0) std::fill_n(array, 2 * length, 1.0);
        update(array, array + length, length);
    });
    return static_cast<double>(3 * sizeof(double) * length * cpus.size()) / ns;
}

nlohmann::json measure(const Cpus& cpus) {
    nlohmann::json figures = {{"gb_per_s", gb_per_s(cpus)}};
    add_flop_rates(cpus, figures);
    std::printf("%7zu %14.1f %14.1f %14.1f %9.1f\n", cpus.size(), figures.value("gflops", 0.0),
                figures.value("gflops_single", 0.0), figures.value("gflops_scalar", 0.0),
                figures.value("gb_per_s", 0.0));
    return figures;
}

}  // namespace

void measure_ceilings(const std::string& directory) {
    if (flop_loops().empty()) throw std::runtime_error("ceilings can be measured on x86-64 and aarch64 only");
    const std::string path = std::filesystem::path(directory) / ceilings_file;
    const auto refuse = [&] {
        throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
    };
    if (access((directory + "/.").c_str(), W_OK) != 0) refuse();
    const Cpus cpus = allowed_cpus();
    if (cpus.empty()) throw std::runtime_error("the kernel does not tell which CPUs this process may use");
    utsname system{};
    uname(&system);

    std::printf("%7s %14s %14s %14s %9s\n", "Threads", "GFLOP/s double", "GFLOP/s single", "GFLOP/s scalar",
                "GB/s");
    nlohmann::json file = {{"host", system.nodename}, {"cpu", counters::cpu_id()}, {"threads", cpus.size()}};
    file["alone"] = measure({cpus[0]});
    file["together"] = cpus.size() > 1 ? measure(cpus) : file["alone"];
    if (!(std::ofstream(path) << file.dump(2) << '\n' << std::flush)) refuse();
    if (const long online = sysconf(_SC_NPROCESSORS_ONLN); std::ssize(cpus) < online) {
        std::printf("Only %zu of this node's %ld CPUs were allowed. Start it unbound on a whole node.\n",
                    cpus.size(), online);
    }
    std::printf("Wrote %s. The report of a run in that directory, or just below it, will use it.\n",
                path.c_str());
}

}  // namespace rankscope::tools
