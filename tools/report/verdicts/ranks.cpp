#include "tools/report/verdicts/ranks.hpp"

#include <fmt/format.h>

#include <nlohmann/json.hpp>

#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"
#include "tools/report/verdicts/figures.hpp"

namespace rankscope::report {
namespace {

constexpr double notable_ratio = 1.1;

// A rank's time is instructions / ipc / ghz / on_cpu, each for its mean thread.
struct Pace {
    uint32_t rank;
    double time;
    double instructions;
    double ipc;
    double ghz;
    double on_cpu;
};

struct Factor {
    const char* cause;
    double ratio;  // by which it alone would make the slow rank slower
    std::string words;
};

bool leaves_out_the_kernel(const Counter& cycles) {
    return !cycles.entry.empty() &&
           nlohmann::json::parse(cycles.entry).value("/details/levels"_json_pointer, "") == "user";
}

std::vector<Factor> factors(const Pace& slow, const Pace& typical, bool without_kernel) {
    return {{"work", slow.instructions / typical.instructions,
             fmt::format("did more work ({:.2f} times the instructions)",
                         slow.instructions / typical.instructions)},
            {"ipc", typical.ipc / slow.ipc,
             fmt::format("did its work worse (IPC {:.2f} against {:.2f})", slow.ipc, typical.ipc)},
            {"clock", typical.ghz / slow.ghz,
             fmt::format("ran at a lower clock{} ({:.2f} GHz against {:.2f})",
                         without_kernel ? ", or longer in the kernel" : "", slow.ghz, typical.ghz)},
            {"off_cpu", typical.on_cpu / slow.on_cpu,
             fmt::format("was off its CPU more (on it for {} of the time, against {})",
                         words::percent(slow.on_cpu), words::percent(typical.on_cpu))}};
}

}  // namespace

std::optional<RankDifference> compare_ranks(const Report& report, const Subject& subject) {
    std::vector<Pace> paces;
    for (const auto& [rank, sums] : subject.by_rank) {
        const Figures figures(report, sums.counts);
        if (!(figures.ipc() > 0 && figures.ghz() > 0 && std::isfinite(figures.ipc() * figures.ghz())))
            continue;
        paces.push_back({rank, sums.time / sums.threads, figures["instructions"] / sums.threads,
                         figures.ipc(), figures.ghz(), std::min(figures.cpu_ns() / 1e9 / sums.time, 1.0)});
    }
    if (paces.size() < 2) return std::nullopt;
    keep_largest(paces, &Pace::time);
    const Pace& slow = paces[0];
    const Pace& typical = paces[paces.size() / 2];
    if (slow.time < notable_ratio * typical.time) return std::nullopt;

    std::vector<Factor> all =
        factors(slow, typical, leaves_out_the_kernel(*Figures::find_event(report, "cycles")));
    keep_largest(all, &Factor::ratio);
    std::string text = fmt::format("Rank {} takes {:.2f} times as long as rank {}: it {}", slow.rank,
                                   slow.time / typical.time, typical.rank, all[0].words);
    if (all[1].ratio >= notable_ratio) text += ", and also " + all[1].words;
    return RankDifference{slow.rank, typical.rank, all[0].cause, text + "."};
}

}  // namespace rankscope::report
