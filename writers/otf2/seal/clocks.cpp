#include "writers/otf2/seal/clocks.hpp"

#include <algorithm>
#include <cmath>
#include <queue>

#include "writers/otf2/common/library.hpp"

namespace rankscope::otf2 {
namespace {

double difference(uint64_t a, uint64_t b) {
    return static_cast<double>(static_cast<int64_t>(a - b));
}

double largest_error(const std::vector<Knot>& knots) {
    return std::max_element(knots.begin(), knots.end(),
                            [](const Knot& a, const Knot& b) { return a.error < b.error; })
        ->error;
}

}  // namespace

double Clocks::Clock::ns_since_begin(uint64_t ticks) const {
    return difference(ticks, begin) / ticks_per_ns();
}

double Clocks::wall_time(const Clock& clock, uint64_t ticks) const {
    const Clock& reference = clocks_.front();
    return reference.ns_since_begin(reference.first.ticks) +
           difference(clock.first.wall_ns, reference.first.wall_ns) +
           difference(ticks, clock.first.ticks) / clock.ticks_per_ns();
}

double Clocks::corrected_time(const Clock& clock, uint64_t ticks) const {
    return wall_time(clock, ticks) + value_at(clock.correction, clock.ns_since_begin(ticks));
}

uint64_t Clocks::common_ticks(const Clock& clock, uint64_t ticks) const {
    const Clock& reference = clocks_.front();
    if (&clock == &reference) return ticks;
    return reference.begin + std::llround(corrected_time(clock, ticks) * reference.ticks_per_ns());
}

uint64_t Clocks::common_duration(const Part& part, uint64_t ticks) const {
    if (clocks_.size() == 1) return ticks;
    return std::llround(static_cast<double>(ticks) * clocks_.front().ticks_per_ns() /
                        clock_of(part).ticks_per_ns());
}

void Clocks::add(const Part& part) {
    const journal::Contents& contents = part.contents;
    const Clock own{contents.first_reading, contents.last_reading, contents.process.start.ticks,
                    part.end_of_totals + 1};
    const auto [entry, added] = by_name_.try_emplace(contents.process.clock, clocks_.size());
    if (added) clocks_.push_back(own);
    Clock& clock = clocks_[entry->second];
    if (own.last.ticks - own.first.ticks > clock.last.ticks - clock.first.ticks) {
        clock.first = own.first;
        clock.last = own.last;
    }
    clock.begin = std::min(clock.begin, own.begin);
    clock.end = std::max(clock.end, own.end);
    for (const ClockSample& sample : part.clock_samples) samples_.push_back({sample, entry->second});
}

void Clocks::find_orders() {
    // Within a key, the latest `before` and the earliest `after` of each clock come first.
    auto rank = [](const Sample& sample) {
        return std::tuple(sample.key, sample.clock, sample.after, sample.after ? sample.time : ~sample.time);
    };
    std::sort(samples_.begin(), samples_.end(),
              [&](const Sample& a, const Sample& b) { return rank(a) < rank(b); });
    samples_.erase(std::unique(samples_.begin(), samples_.end(),
                               [](const Sample& a, const Sample& b) {
                                   return a.key == b.key && a.clock == b.clock && a.after == b.after;
                               }),
                   samples_.end());

    // A collective orders all pairs of its clocks. Those with the first of them are enough.
    for (auto first = samples_.begin(), sample = first; sample != samples_.end(); ++sample) {
        if (sample->key != first->key) first = sample;
        for (auto pivot = first; pivot->clock == first->clock && sample->clock != first->clock; ++pivot) {
            if (pivot->after == sample->after) continue;
            const auto [before, after] = sample->after ? std::pair(pivot, sample) : std::pair(sample, pivot);
            orders_.push_back(
                {before->clock, after->clock, before->time, after->time, sample->key != init_sample_key});
        }
    }
    samples_ = {};
    for (const Order& order : orders_) {
        clocks_[order.before_clock].orders.push_back(&order);
        clocks_[order.after_clock].orders.push_back(&order);
    }
}

// Fits one clock against those that are already aligned.
void Clocks::correct(uint32_t index) {
    Clock& clock = clocks_[index];
    Bounds bounds;
    double guess = 0;
    double others_error = 0;
    for (const Order* order : clock.orders) {
        const bool is_after = order->after_clock == index;
        const Clock& other = clocks_[is_after ? order->before_clock : order->after_clock];
        if (other.correction.empty()) continue;
        const auto [own, theirs] =
            is_after ? std::pair(order->after, order->before) : std::pair(order->before, order->after);
        const Bound bound{clock.ns_since_begin(own), corrected_time(other, theirs) - wall_time(clock, own)};
        if (order->is_certain) {
            (is_after ? bounds.lower : bounds.upper).push_back(bound);
            others_error = std::max(others_error, largest_error(other.correction));
        } else {
            guess = is_after ? std::max(guess, bound.value) : std::min(guess, bound.value);
        }
    }

    const std::vector<Knot> earlier = std::move(clock.correction);
    clock.correction = fit_correction(std::move(bounds), clock.ns_since_begin(clock.end), guess);
    for (Knot& knot : clock.correction) {
        knot.error += others_error;
        // The others' errors already count this clock's, and must not pile up from round to round.
        if (!earlier.empty()) {
            knot.error = std::min(
                knot.error, largest_error(earlier) + std::abs(knot.value - value_at(earlier, knot.time)));
        }
    }
}

bool Clocks::align() {
    clocks_.front().correction = {{0, 0, 0}, {1, 0, 0}};
    if (clocks_.size() == 1) return true;
    find_orders();

    // Outwards from the first clock, along the paths that messages took.
    std::queue<uint32_t> aligned({0});
    for (; !aligned.empty(); aligned.pop()) {
        for (const Order* order : clocks_[aligned.front()].orders) {
            for (uint32_t index : {order->before_clock, order->after_clock}) {
                if (!order->is_certain || !clocks_[index].correction.empty()) continue;
                correct(index);
                aligned.push(index);
            }
        }
    }
    // Then each against all of its partners, some of which came after it.
    for (int round = 0; round < 4; ++round) {
        for (uint32_t index = 1; index < clocks_.size(); ++index) correct(index);
    }
    return std::all_of(clocks_.begin(), clocks_.end(),
                       [](const Clock& clock) { return std::isfinite(largest_error(clock.correction)); });
}

void Clocks::write_offsets(OTF2_DefWriter* writer, const Part& part) const {
    if (clocks_.size() == 1) return;
    const Clock& clock = clock_of(part);
    for (const Knot& knot : clock.correction) {
        const uint64_t ticks = &knot == &clock.correction.back()
                                   ? clock.end
                                   : clock.begin + std::llround(knot.time * clock.ticks_per_ns());
        check(OTF2_DefWriter_WriteClockOffset(writer, ticks,
                                              static_cast<int64_t>(common_ticks(clock, ticks) - ticks),
                                              knot.error * clocks_.front().ticks_per_ns()));
    }
}

void Clocks::write_properties(OTF2_GlobalDefWriter* writer) const {
    uint64_t begin = UINT64_MAX;
    uint64_t end = 0;
    for (const Clock& clock : clocks_) {
        begin = std::min(begin, common_ticks(clock, clock.begin));
        end = std::max(end, common_ticks(clock, clock.end));
    }
    const Clock& reference = clocks_.front();
    const double ticks_per_ns = reference.ticks_per_ns();
    check(OTF2_GlobalDefWriter_WriteClockProperties(
        writer, std::llround(ticks_per_ns * 1e9), begin, end - begin,
        reference.first.wall_ns + std::llround(difference(begin, reference.first.ticks) / ticks_per_ns)));
}

}  // namespace rankscope::otf2
