// The part of Profiler that takes in a location's samples.

#include "writers/totals/samples.hpp"

#include "tools/report/scan/profiler.hpp"

namespace rankscope::report {

void Profiler::add_samples(const totals::Location& stored) {
    const Definitions& definitions = plan_.definitions;
    const totals::LocationSamples all = totals::samples_of(stored);
    std::vector<SampledFrame> frames;
    frames.reserve(all.frames.size());
    for (const totals::StackFrame& frame : all.frames)
        frames.push_back({frame.caller - 1, definitions.context_ids.at(frame.context)});
    tables_.sampled_frames.put(location_, frames);

    TableWriter<Sample> samples(tables_.samples, location_, plan_.chunk_records);
    TableWriter<EventSample> event_samples(tables_.event_samples, location_, plan_.chunk_records);
    for (const totals::Sample& sample : all.samples) {
        const auto has = [&](uint8_t flag) { return (sample.flags & flag) != 0; };
        const uint32_t row =
            sample.segment != 0 ? row_of(stored, stored.segments[sample.segment - 1].key) : none;
        if (!covers_all_ && (has(totals::is_summed) || !plan_.chosen.holds(sample.time.ticks) ||
                             row == none || rows_[row].exclusive == 0))
            continue;
        if (!plan_.covers_phase(row != none ? rows_[row].phase : none)) continue;
        if (has(totals::of_event)) {
            event_samples.add(location_, {sample.microseconds, sample.count, sample.frame - 1, row,
                                          has(totals::in_runtime)});
            continue;
        }
        samples.add(location_, {sample.time.ticks, static_cast<double>(sample.microseconds) / 1e6,
                                sample.count, sample.frame - 1, row, sample.other_thread, sample.state,
                                has(totals::in_runtime), has(totals::is_cut), has(totals::is_summed)});
    }
    samples.flush();
    event_samples.flush();

    std::vector<OtherThreadsCount> counts;
    for (const auto& [name, count] : all.other_threads_counts) {
        const Counter* counter = find_counter(definitions.counters, name);
        if (covers_all_ && plan_.chosen_phases.empty() && counter != nullptr && counter->column != none)
            counts.push_back({counter->column, count});
    }
    tables_.other_threads_counts.put(location_, counts);
    totals_.sample_period_ns = stored.sample_period_ns;
    totals_.lost_samples = stored.lost_samples;
    totals_.has_stacks = stored.samples.empty() ? 0 : 1;
}

}  // namespace rankscope::report
