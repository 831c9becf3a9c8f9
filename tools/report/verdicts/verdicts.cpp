#include "tools/report/verdicts/verdicts.hpp"

#include <fmt/format.h>

#include "config/text/text.hpp"
#include "tools/report/model/words.hpp"
#include "tools/report/verdicts/ceilings.hpp"
#include "tools/report/verdicts/figures.hpp"
#include "tools/report/verdicts/ranks.hpp"

namespace rankscope::report {
namespace {

// These four are the thresholds of Intel's top-down method.
constexpr double notable_back_end = 0.2;
constexpr double notable_front_end = 0.15;
constexpr double notable_speculation = 0.15;
constexpr double mostly_retiring = 0.7;
// Programs seldom get closer to a ceiling, and the counts of many CPUs lack the writes.
constexpr double near_ceiling = 0.6;
constexpr double same_ceiling = 0.05;
constexpr double notable_remote_share = 0.2;
constexpr double mostly_on_cpu = 0.8;
constexpr double low_vector_share = 0.5;
// The calls around a shorter stretch, and the reading itself, would make up much of its counts.
constexpr double shortest_visit_s = 5e-6;
constexpr double least_measured_ns = 1e6;

std::string whole_percent(double share) {
    return fmt::format("{:.0f}%", 100 * std::clamp(share, 0.0, 9.99));
}

// Empty if the subject's counts can be trusted.
std::string doubt_about(const Report& report, const Subject::Sums& sums) {
    if (sums.time < shortest_visit_s * static_cast<double>(sums.visits))
        return "Its stretches between calls are too short to be counted apart from those calls.";
    for (const HiddenCounters::Scaled& event : report.definitions.hidden_counters.scaled) {
        for (const HiddenCounters::Part& part : event.parts) {
            if (value_of(sums.counts, part.time) < least_measured_ns)
                return "Some events were counted in it for under a millisecond; run longer, count fewer, or "
                       "raise counters.budget_percent.";
        }
    }
    return "";
}

class Judge {
public:
    Judge(const Report& report, const Subject& subject, std::optional<Ceilings> ceilings, Verdict& verdict)
        : figures_(report, subject.all.counts),
          flops_(std::isnan(figures_["flop-count"]) ? figures_["flops"] : figures_["flop-count"]),
          gflops_(flops_ / subject.all.time / 1e9),
          gb_per_s_(figures_["memory-bytes"] / subject.all.time / 1e9),
          of_bandwidth_(ceilings ? gb_per_s_ / ceilings->gb_per_s : NAN),
          of_peak_(!ceilings ? NAN
                             : gflops_ / (figures_["double-share"] < 0.5 ? ceilings->gflops_single
                                                                         : ceilings->gflops)),
          on_cpu_(figures_.cpu_ns() / subject.all.time / 1e9),
          verdict_(verdict) {}

    void decide() {
        verdict_.gflops = gflops_;
        verdict_.intensity = gflops_ / gb_per_s_;
        verdict_.text = figures_in_words();
        const auto notable = [&](const char* share, double least) {
            return figures_[share] >= least && !(figures_["retiring"] >= mostly_retiring) ? figures_[share]
                                                                                          : 0;
        };
        const double back_end = notable("backend-bound", notable_back_end);
        const double front_end = notable("frontend-bound", notable_front_end);
        const double speculation = notable("bad-speculation", notable_speculation);
        const double worst = std::max({back_end, front_end, speculation});
        if (worst == 0) return without_a_stall();
        if (worst == back_end) return in_the_back_end();
        if (worst == front_end) {
            return say(
                "front_end", "Bound by the front end",
                "Make the hot code smaller or straighter: less unrolling and inlining, fewer indirect calls, "
                "or profile-guided optimisation.");
        }
        say("speculation", "Bound by mispredicted branches",
            "Make its branches predictable, as by sorting the data, or replace them by arithmetic and "
            "masks.");
    }

private:
    void say(const char* bound, const char* title, const std::string& advice) {
        verdict_.bound = bound;
        verdict_.title = title;
        verdict_.advice = advice;
    }

    void in_the_back_end() {
        const double memory = figures_["memory-bound"];
        if (of_bandwidth_ >= near_ceiling || 2 * memory >= figures_["backend-bound"]) return by_memory();
        if (!std::isnan(memory) || of_peak_ >= near_ceiling) return by_the_core();
        say("back_end", "Bound by the back end",
            "These counters do not tell memory from arithmetic. Look at the accesses of its hottest lines "
            "first.");
    }

    void without_a_stall() {
        if (of_bandwidth_ >= near_ceiling) return by_memory();
        if (of_peak_ >= near_ceiling) return by_the_core();
        if (!std::isnan(figures_["retiring"])) {
            return say("retiring", "Bound by the number of instructions",
                       is_mostly_scalar()
                           ? "Few slots are lost, but most of its arithmetic is scalar: vectorise it."
                           : "Few slots are lost, so only doing less work makes it faster.");
        }
        const bool has_sets = !std::isnan(figures_["ghz"]) || !std::isnan(gb_per_s_);
        say("", "No bound is evident",
            has_sets
                ? ""
                : R"(To learn what bounds it, set counters.events = ["top-down", "memory", "roofline"].)");
    }

    void by_memory() {
        const bool by_bandwidth = of_bandwidth_ >= near_ceiling;
        const bool by_latency = of_bandwidth_ < near_ceiling / 2;
        say("memory",
            by_bandwidth ? "Bound by memory bandwidth"
            : by_latency ? "Bound by the latency of caches and memory"
                         : "Bound by memory",
            figures_["remote-share"] >= notable_remote_share
                ? "Much of its data lies on another NUMA node: bind the threads, and let each touch its own "
                  "data first."
            : by_bandwidth ? "Move fewer bytes: fuse loops, block for the cache, or use smaller types."
            : by_latency   ? "Make its accesses contiguous, avoid chasing pointers, or prefetch."
                           : "Make its accesses contiguous, and use data again while it is in the cache.");
    }

    void by_the_core() {
        if (of_peak_ >= near_ceiling)
            return say("core", "Bound by the peak flop rate", "Only fewer operations make it much faster.");
        say("core", "Bound by the core's execution units",
            is_mostly_scalar()
                ? "Most of its arithmetic is scalar: vectorise it, and avoid divisions."
                : "Shorten its chains of dependent operations, and avoid divisions and square roots.");
    }

    bool is_mostly_scalar() const {
        return figures_["vector-share"] < low_vector_share && !(flops_ < 0.05 * figures_["instructions"]);
    }

    std::string figures_in_words() const {
        std::vector<std::string> parts;
        const auto add = [&](double value, const std::string& words) {
            if (std::isfinite(value)) parts.push_back(words);
        };
        const auto share = [&](const char* name, const char* words) {
            add(figures_[name], whole_percent(figures_[name]) + " " + words);
        };
        std::string text;
        const auto end_sentence = [&] {
            if (!parts.empty())
                text += (text.empty() ? "" : " ") + joined(std::exchange(parts, {}), ", ") + ".";
        };
        share("retiring", "useful");
        share("memory-bound", "memory");
        std::isnan(figures_["memory-bound"]) ? share("backend-bound", "back end")
                                             : share("core-bound", "core");
        share("frontend-bound", "front end");
        share("bad-speculation", "speculation");
        if (figures_["smt-contention"] >= 0.01) share("smt-contention", "the other hardware thread");
        if (!parts.empty()) parts[0].insert(0, "Pipeline: ");
        end_sentence();

        add(figures_.ipc(), fmt::format("IPC {:.2f}", figures_.ipc()));
        add(figures_.ghz(), fmt::format("{:.2f} GHz", figures_.ghz()));
        if (on_cpu_ < mostly_on_cpu)
            parts.push_back("on a CPU for only " + whole_percent(on_cpu_) + " of its time");
        share("mispredicted-share", "of the branches mispredicted");
        end_sentence();

        const auto of_ceiling = [](double part) {
            return std::isnan(part) ? "" : " (" + whole_percent(part) + " of the ceiling)";
        };
        add(gb_per_s_, fmt::format("{:.3g} GB/s{}", gb_per_s_, of_ceiling(of_bandwidth_)));
        share("remote-share", "remote");
        add(gflops_, fmt::format("{:.3g} GFLOP/s{}", gflops_, of_ceiling(of_peak_)));
        share("vector-share", "vectorised");
        add(verdict_.intensity, fmt::format("{:.3g} flops a byte", verdict_.intensity));
        if (!parts.empty()) parts[0].insert(0, "Each thread: ");
        end_sentence();
        return text;
    }

    Figures figures_;
    double flops_;
    // These are of the mean thread.
    double gflops_;
    double gb_per_s_;
    double of_bandwidth_;
    double of_peak_;
    double on_cpu_;
    Verdict& verdict_;
};

// Thread counts that differ a little, or not in what a thread gets, can share a plot.
bool are_alike(const Ceilings& one, const Ceilings& other) {
    return std::ranges::all_of(
        std::array{&Ceilings::gflops, &Ceilings::gflops_single, &Ceilings::gb_per_s},
        [&](double Ceilings::*figure) { return std::abs(one.*figure / other.*figure - 1) <= same_ceiling; });
}

}  // namespace

Verdicts make_verdicts(const Tables& tables, const RowMaps& maps, const Report& report) {
    const Figures run(report, report.computation_counts);
    if (std::isnan(run.ipc()) && std::isnan(run["backend-bound"]) && std::isnan(run["memory-bytes"]) &&
        std::isnan(run["flop-count"]))
        return {};
    const MeasuredCeilings ceilings(report.definitions, report.efficiency.threads);
    Verdicts verdicts{{}, ceilings.for_one_of(report.efficiency.threads), ceilings.note()};
    bool has_roof = false;
    size_t left_out = 0;
    for (const Subject& subject : costliest_subjects(tables, maps, report)) {
        Verdict& verdict = verdicts.list.emplace_back(Verdict{subject.name, subject.all.time});
        verdict.text = doubt_about(report, subject.all);
        if (!verdict.text.empty()) {
            verdict.title = "Not measured well enough";
            continue;
        }
        const std::optional<Ceilings> own = ceilings.for_one_of(subject.all.threads);
        Judge(report, subject, own, verdict).decide();
        verdict.ranks = compare_ranks(report, subject);
        if (!own || !verdict.has_point()) continue;
        // The plot has one roof, that of its costliest point. Serial code in a hybrid run has another.
        if (!std::exchange(has_roof, true)) verdicts.ceilings = own;
        if (verdicts.ceilings && !are_alike(*own, *verdicts.ceilings)) {
            verdict.intensity = NAN;
            ++left_out;
        }
    }
    if (left_out != 0) {
        verdicts.ceilings_note += fmt::format(
            " The roofline plot leaves out {} with another number of threads, and so with other ceilings.",
            words::counted(left_out, "verdict"));
    }
    return verdicts;
}

}  // namespace rankscope::report
