#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

// What the hardware counters say of the costliest computation.
namespace rankscope::report {

struct RankDifference {
    uint32_t slow_rank;
    uint32_t typical_rank;
    const char* cause;  // "work", "ipc", "clock" or "off_cpu"
    std::string text;
};

struct Verdict {
    std::string name;
    double time = 0;  // of computation, summed over the threads
    // "memory", "core", "back_end", "front_end", "speculation" or "retiring". Empty if the counters do not
    // tell.
    std::string bound{};
    std::string title{};
    std::string text{};  // the figures
    std::string advice{};
    std::optional<RankDifference> ranks{};
    // Its point in the roofline plot, for one thread.
    double intensity = NAN;
    double gflops = NAN;

    bool has_point() const { return intensity > 0 && std::isfinite(intensity) && gflops > 0; }
};

// What one thread can have while the others on its host take their share.
struct Ceilings {
    double gflops = NAN;
    double gflops_single = NAN;
    double gflops_scalar = NAN;
    double gb_per_s = NAN;
};

struct Verdicts {
    std::vector<Verdict> list;  // the costliest first
    std::optional<Ceilings> ceilings;
    std::string ceilings_note;  // where they come from, or why there are none
};

}  // namespace rankscope::report
