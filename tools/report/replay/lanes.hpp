#pragma once

#include <array>

#include "tools/report/replay/replay.hpp"

namespace rankscope::report {

// A number for each scenario of a pass. Every CPU has instructions for pairs of them. The pairs are spelt
// out, as the hot paths are compiled without the vectoriser.
class Lanes {
public:
    Lanes() = default;
    // NOLINTNEXTLINE(google-explicit-constructor): it mixes with numbers
    [[gnu::always_inline]] Lanes(double all) {
        for (Pair& pair : pairs_) pair = Pair{all, all};
    }

    double operator[](size_t lane) const { return pairs_[lane / 2][lane % 2]; }
    void set(size_t lane, double value) { pairs_[lane / 2][lane % 2] = value; }

    friend Lanes operator+(const Lanes& a, const Lanes& b) { return combine(a, b, std::plus()); }
    friend Lanes operator-(const Lanes& a, const Lanes& b) { return combine(a, b, std::minus()); }
    friend Lanes operator*(const Lanes& a, const Lanes& b) { return combine(a, b, std::multiplies()); }
    friend Lanes operator/(const Lanes& a, const Lanes& b) { return combine(a, b, std::divides()); }
    friend Lanes later(const Lanes& a, const Lanes& b) {
        return combine(a, b, [](Pair x, Pair y) { return x > y ? x : y; });
    }

private:
    using Pair = double __attribute__((vector_size(16)));

    [[gnu::always_inline]] static Lanes combine(const Lanes& a, const Lanes& b, auto operation) {
        Lanes result;
        for (size_t pair = 0; pair < scenarios_per_pass / 2; ++pair)
            result.pairs_[pair] = operation(a.pairs_[pair], b.pairs_[pair]);
        return result;
    }

    Pair pairs_[scenarios_per_pass / 2]{};
};

}  // namespace rankscope::report
