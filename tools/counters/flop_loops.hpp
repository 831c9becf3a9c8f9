#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace rankscope::tools {

// A loop of one floating-point instruction. Its copies are independent, so it also runs at the core's peak
// rate.
struct FlopLoop {
    static constexpr int copies = 14;

    std::string name;
    void (*run)(uint64_t rounds);
    double flops_per_round;
    bool is_double;
    bool is_scalar;
};

// Additions and FMAs of each width and precision that this CPU has. None on others than x86-64 and aarch64.
std::vector<FlopLoop> flop_loops();

}  // namespace rankscope::tools
