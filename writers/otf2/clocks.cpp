#include "writers/otf2/clocks.hpp"

#include <cmath>

#include "writers/otf2/library.hpp"

namespace rankscope::otf2 {

long double Clocks::Clock::ticks_per_ns() const {
    if (last.monotonic_ns <= first.monotonic_ns || last.ticks <= first.ticks) return 1;
    return static_cast<long double>(last.ticks - first.ticks) / (last.monotonic_ns - first.monotonic_ns);
}

long double Clocks::Clock::wall_ns_at(uint64_t ticks) const {
    return first.wall_ns + static_cast<int64_t>(ticks - first.ticks) / ticks_per_ns();
}

void Clocks::add(const Part& part) {
    const journal::Contents& contents = part.contents;
    const Clock own{contents.first_reading, contents.last_reading, contents.process.start.ticks,
                    part.end + 1};
    const auto [entry, added] = by_name_.try_emplace(contents.process.clock, clocks_.size());
    if (added) clocks_.push_back(own);
    Clock& clock = clocks_[entry->second];
    if (own.last.ticks - own.first.ticks > clock.last.ticks - clock.first.ticks) {
        clock.first = own.first;
        clock.last = own.last;
    }
    clock.begin = std::min(clock.begin, own.begin);
    clock.end = std::max(clock.end, own.end);
}

void Clocks::align() {
    const Clock& reference = clocks_.front();
    for (Clock& clock : clocks_) {
        auto offset_at = [&](uint64_t ticks) {
            const long double since =
                (clock.wall_ns_at(ticks) - reference.first.wall_ns) * reference.ticks_per_ns();
            return static_cast<int64_t>(reference.first.ticks - ticks) + std::llround(since);
        };
        if (&clock == &reference) continue;
        clock.offset_at_begin = offset_at(clock.begin);
        clock.offset_at_end = offset_at(clock.end);
    }
}

void Clocks::write_offsets(OTF2_DefWriter* writer, const Part& part) const {
    if (clocks_.size() == 1) return;
    const Clock& clock = clocks_[by_name_.at(part.contents.process.clock)];
    check(OTF2_DefWriter_WriteClockOffset(writer, clock.begin, clock.offset_at_begin, 0));
    check(OTF2_DefWriter_WriteClockOffset(writer, clock.end, clock.offset_at_end, 0));
}

void Clocks::write_properties(OTF2_GlobalDefWriter* writer) const {
    uint64_t begin = UINT64_MAX;
    uint64_t end = 0;
    for (const Clock& clock : clocks_) {
        begin = std::min(begin, clock.begin + clock.offset_at_begin);
        end = std::max(end, clock.end + clock.offset_at_end);
    }
    const Clock& reference = clocks_.front();
    check(OTF2_GlobalDefWriter_WriteClockProperties(writer, std::llround(reference.ticks_per_ns() * 1e9),
                                                    begin, end - begin,
                                                    std::llround(reference.wall_ns_at(begin))));
}

}  // namespace rankscope::otf2
