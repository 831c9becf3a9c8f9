#include "writers/otf2/seal/clock_fit.hpp"

#include <algorithm>
#include <cmath>

namespace rankscope::otf2 {
namespace {

constexpr double most_drift = 1e-3;
// No network is slower than this, so a wider margin would protect no message.
constexpr double widest_margin = 100'000;
constexpr size_t most_pieces = 256;

// Only the corners of the bounds' convex hull can touch a line. `side` is 1 for lower bounds, -1 for upper.
std::vector<Bound> hull(const std::vector<Bound>& sorted, double side, double begin, double end) {
    auto earlier = [](const Bound& bound, double time) { return bound.time < time; };
    std::vector<Bound> corners;
    for (auto next = std::lower_bound(sorted.begin(), sorted.end(), begin, earlier);
         next != sorted.end() && next->time <= end; ++next) {
        if (!corners.empty() && corners.back().time == next->time) {
            if (side * corners.back().value >= side * next->value) continue;
            corners.pop_back();
        }
        while (corners.size() >= 2) {
            const Bound& a = corners.end()[-2];
            const Bound& b = corners.back();
            if (side * ((b.value - a.value) * (next->time - a.time) -
                        (next->value - a.value) * (b.time - a.time)) >
                0)
                break;
            corners.pop_back();
        }
        corners.push_back(*next);
    }
    return corners;
}

// The best straight line for the bounds within [begin, end].
class Line {
public:
    Line(const Bounds& bounds, double begin, double end, double guess)
        : lower_(hull(bounds.lower, 1, begin, end)), upper_(hull(bounds.upper, -1, begin, end)) {
        // Of equally good slopes, the gentlest is the likeliest.
        auto merit = [&](double slope) {
            return std::min(gap(slope), 2 * widest_margin) - std::abs(slope) * (end - begin) * 1e-3;
        };
        double low = -most_drift;
        double high = most_drift;
        for (int step = 0; step < 70; ++step) {
            const double third = (high - low) / 3;
            merit(low + third) < merit(high - third) ? low += third : high -= third;
        }
        slope_ = (low + high) / 2;
        const double margin = std::min(gap(slope_) / 2, widest_margin);
        intercept_ = std::max(std::min(guess - slope_ * (begin + end) / 2, most(slope_) - margin),
                              least(slope_) + margin);
    }

    bool fits() const { return gap(slope_) >= 0; }

    Knot knot(double time) const {
        const double value = intercept_ + slope_ * time;
        if (!fits()) return {time, value, -gap(slope_)};
        double error = 0;
        for (double slope : {steepest(-most_drift), slope_, steepest(most_drift)}) {
            error =
                std::max({error, value - (least(slope) + slope * time), most(slope) + slope * time - value});
        }
        return {time, value, error};
    }

private:
    // The intercepts between which a line of that slope keeps within the bounds.
    double least(double slope) const {
        double intercept = -HUGE_VAL;
        for (const Bound& bound : lower_) intercept = std::max(intercept, bound.value - slope * bound.time);
        return intercept;
    }
    double most(double slope) const {
        double intercept = HUGE_VAL;
        for (const Bound& bound : upper_) intercept = std::min(intercept, bound.value - slope * bound.time);
        return intercept;
    }
    double gap(double slope) const { return most(slope) - least(slope); }

    // The slope nearest to `outside` that still fits.
    double steepest(double outside) const {
        double inside = slope_;
        for (int step = 0; step < 40; ++step) {
            const double middle = (inside + outside) / 2;
            (gap(middle) >= 0 ? inside : outside) = middle;
        }
        return inside;
    }

    std::vector<Bound> lower_;
    std::vector<Bound> upper_;
    double slope_;
    double intercept_;
};

double worst_violation(const std::vector<Knot>& knots, const Bounds& bounds) {
    double worst = 0;
    for (const Bound& bound : bounds.lower)
        worst = std::max(worst, bound.value - value_at(knots, bound.time));
    for (const Bound& bound : bounds.upper)
        worst = std::max(worst, value_at(knots, bound.time) - bound.value);
    return worst;
}

}  // namespace

double value_at(const std::vector<Knot>& knots, double time) {
    const auto right = std::upper_bound(knots.begin() + 1, knots.end() - 1, time,
                                        [](double wanted, const Knot& knot) { return wanted < knot.time; });
    const Knot& left = right[-1];
    return left.value + (right->value - left.value) * (time - left.time) / (right->time - left.time);
}

std::vector<Knot> fit_correction(Bounds bounds, double length, double guess) {
    for (std::vector<Bound>* side : {&bounds.lower, &bounds.upper}) {
        std::sort(side->begin(), side->end(), [](const Bound& a, const Bound& b) { return a.time < b.time; });
    }
    const Line whole(bounds, 0, length, guess);
    std::vector<Knot> best = {whole.knot(0), whole.knot(length)};
    double best_violation = worst_violation(best, bounds);

    // Over a long run the drift itself changes. Each knot then follows the bounds on either side of it.
    std::vector<Knot> coarser = best;
    for (size_t pieces = 4; best_violation > 0 && pieces <= most_pieces; pieces *= 2) {
        const double step = length / static_cast<double>(pieces);
        std::vector<Knot> knots;
        for (size_t index = 0; index <= pieces; ++index) {
            const double time = step * static_cast<double>(index);
            knots.push_back(Line(bounds, time - step, time + step, value_at(coarser, time)).knot(time));
        }
        if (const double violation = worst_violation(knots, bounds); violation < best_violation) {
            best = knots;
            best_violation = violation;
        }
        coarser = std::move(knots);
    }
    return best;
}

}  // namespace rankscope::otf2
