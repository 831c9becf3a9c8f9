#include "writers/totals/samples.hpp"

namespace rankscope::totals {
namespace {

// They have one frame, and no time.
LocationSamples migrate_format_1(const Location& location) {
    LocationSamples all;
    for (uint32_t segment = 0; segment < location.segments.size(); ++segment) {
        for (const Samples& samples : location.segments[segment].samples) {
            const bool is_own_code = samples.context != none;
            if (is_own_code) all.frames.push_back({0, samples.context});
            all.samples.push_back({{0},
                                   segment + 1,
                                   is_own_code ? static_cast<uint32_t>(all.frames.size()) : 0,
                                   0,
                                   0,
                                   static_cast<uint32_t>(samples.count),
                                   samples.count * location.sample_period_ns / 1000,
                                   CpuState::user,
                                   static_cast<uint8_t>(is_summed | (is_own_code ? is_cut : in_runtime))});
        }
    }
    return all;
}

}  // namespace

LocationSamples samples_of(const Location& location) {
    if (location.samples.empty()) return migrate_format_1(location);
    auto all = journal::Decoder(location.samples).read<LocationSamples>();
    for (size_t index = 0; index < all.frames.size(); ++index) {
        if (all.frames[index].caller > index) throw journal::Damaged("a stack frame is its own caller");
    }
    for (const Sample& sample : all.samples) {
        if (sample.frame > all.frames.size() || sample.segment > location.segments.size() ||
            static_cast<size_t>(sample.state) >= cpu_states)
            throw journal::Damaged("a sample refers to what is not defined");
    }
    return all;
}

}  // namespace rankscope::totals
