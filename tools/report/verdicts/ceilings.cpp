#include "tools/report/verdicts/ceilings.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <nlohmann/json.hpp>
#include <set>

#include "tools/counters/ceilings_file.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

using nlohmann::json;

Ceilings ceilings_in(const json& figures) {
    const auto positive = [&](const char* key) {
        const double value = figures.at(key);
        if (!(value > 0)) throw std::runtime_error(key);
        return value;
    };
    return {positive("gflops"), positive("gflops_single"), positive("gflops_scalar"), positive("gb_per_s")};
}

std::string cpu_of(const Definitions& definitions) {
    for (const Counter& counter : definitions.counters) {
        if (counter.entry.empty()) continue;
        const std::string cpu = json::parse(counter.entry).value("/details/cpu"_json_pointer, "");
        if (!cpu.empty()) return cpu;
    }
    return "";
}

size_t count_hosts(const Definitions& definitions) {
    std::set<std::string> hosts;
    for (const Location& location : definitions.locations) hosts.insert(location.host);
    return hosts.size();
}

}  // namespace

MeasuredCeilings::MeasuredCeilings(const Definitions& definitions, uint32_t threads)
    : hosts_(count_hosts(definitions)),
      note_(
          "There are no ceilings yet: run `rankscope ceilings DIR` on a compute node, with the run's "
          "directory.") {
    const std::filesystem::path directory = std::filesystem::absolute(definitions.anchor).parent_path();
    for (const auto& path : {directory / tools::ceilings_file, directory / ".." / tools::ceilings_file}) {
        if (std::error_code error; !std::filesystem::is_regular_file(path, error)) continue;
        read(path.lexically_normal(), cpu_of(definitions), threads);
        return;
    }
}

void MeasuredCeilings::read(const std::string& path, const std::string& cpu, uint32_t threads) try {
    const json file = json::parse(std::ifstream(path));
    if (const std::string own = file.at("cpu"); own != cpu && !cpu.empty()) {
        note_ = fmt::format("The ceilings in {} are not used: they are those of {}, and this run was on {}.",
                            path, own, cpu);
        return;
    }
    const uint64_t measured = file.at("threads");
    if (measured < on_a_host(threads)) {
        note_ = fmt::format(
            "The ceilings in {} are not used: they were measured with {}, and this run has {} on a node. "
            "Run `rankscope ceilings` on a whole node, as with `srun -N 1 -n 1 --exclusive --cpu-bind=none`.",
            path, words::counted(measured, "thread"), on_a_host(threads));
        return;
    }
    note_ = fmt::format("Figures are for one thread. The ceilings were measured on {} with {}.",
                        file.at("host").get<std::string>(), words::counted(measured, "thread"));
    together_ = ceilings_in(file.at("together"));
    alone_ = ceilings_in(file.at("alone"));
} catch (const std::exception&) {
    note_ = fmt::format("The ceilings in {} cannot be read: run `rankscope ceilings` again.", path);
}

uint64_t MeasuredCeilings::on_a_host(uint32_t threads) const {
    return static_cast<uint64_t>(std::max(std::ceil(ratio(threads, hosts_)), 1.0));
}

std::optional<Ceilings> MeasuredCeilings::for_one_of(uint32_t threads) const {
    if (!alone_) return std::nullopt;
    const auto sharers = static_cast<double>(on_a_host(threads));
    const auto share = [&](double Ceilings::*figure) {
        return std::min(*alone_.*figure, together_.*figure / sharers);
    };
    return Ceilings{share(&Ceilings::gflops), share(&Ceilings::gflops_single),
                    share(&Ceilings::gflops_scalar), share(&Ceilings::gb_per_s)};
}

}  // namespace rankscope::report
