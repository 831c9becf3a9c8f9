#include "tools/report/analysis/steps.hpp"

#include "tools/report/analysis/samples.hpp"
#include "tools/report/model/ranking.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::report {

void summarise_event_lines(const Tables& tables, Report& report) {
    const Definitions& definitions = report.definitions;
    EventLines& result = report.event_lines;
    result.event = definitions.property(otf2::names::sampled_event);
    if (result.event.empty()) return;
    std::map<std::pair<Place, bool>, EventLine> lines;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        const LocationSamples all(tables, report, location);
        tables.event_samples.for_each(location, [&](const EventSample& sample) {
            const uint32_t frame = sample.frame != none ? user_frame(report, all.frames[sample.frame]) : none;
            const Place place =
                frame != none ? definitions.sites[report.sampling.frames[frame].site].place : Place{};
            // The tracer stands between the program and the C library's I/O.
            const bool in_runtime =
                sample.in_runtime != 0 && (sample.row == none || all.activities[sample.row] != Activity::io);
            EventLine& line =
                lines.try_emplace({place, in_runtime}, EventLine{place, in_runtime}).first->second;
            line.samples += sample.samples;
            line.events += sample.events;
            result.events += sample.events;
        });
    }
    for (const auto& [key, line] : lines) result.lines.push_back(line);
    keep_largest(result.lines, &EventLine::events);
}

}  // namespace rankscope::report
