#pragma once

#include <vector>

namespace rankscope::otf2 {

// All in nanoseconds. A clock's *correction* is what must be added to its wall-clock time.

// At `time`, the correction is at least `value`, or at most.
struct Bound {
    double time;
    double value;
};

struct Bounds {
    std::vector<Bound> lower;
    std::vector<Bound> upper;
};

// The correction runs straight from knot to knot.
struct Knot {
    double time;
    double value;
    double error;  // how far the truth may be from `value`; infinite if the bounds are one-sided
};

double value_at(const std::vector<Knot>& knots, double time);

// The correction over [0, length] that keeps furthest from all bounds. It has two knots, unless no straight
// line fits. Where the bounds leave it free, it is `guess`.
std::vector<Knot> fit_correction(Bounds bounds, double length, double guess);

}  // namespace rankscope::otf2
