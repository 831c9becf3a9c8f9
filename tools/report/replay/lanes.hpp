#pragma once

#include <array>

#include "tools/report/replay/replay.hpp"

namespace rankscope::report {

// A number for each scenario of a pass. The compiler turns these loops into vector instructions.
struct alignas(16) Lanes {
    std::array<double, scenarios_per_pass> values{};

    Lanes() = default;
    Lanes(double all) { values.fill(all); }  // NOLINT(google-explicit-constructor): it mixes with numbers

    double& operator[](size_t lane) { return values[lane]; }
    double operator[](size_t lane) const { return values[lane]; }

    [[gnu::always_inline]] static Lanes combine(const Lanes& a, const Lanes& b, auto operation) {
        Lanes result;
        for (size_t lane = 0; lane < scenarios_per_pass; ++lane) result[lane] = operation(a[lane], b[lane]);
        return result;
    }
    friend Lanes operator+(const Lanes& a, const Lanes& b) { return combine(a, b, std::plus()); }
    friend Lanes operator-(const Lanes& a, const Lanes& b) { return combine(a, b, std::minus()); }
    friend Lanes operator*(const Lanes& a, const Lanes& b) { return combine(a, b, std::multiplies()); }
    friend Lanes later(const Lanes& a, const Lanes& b) {
        return combine(a, b, [](double x, double y) { return x > y ? x : y; });
    }
};

}  // namespace rankscope::report
