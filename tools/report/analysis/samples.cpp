#include "tools/report/analysis/samples.hpp"

#include <ranges>

namespace rankscope::report {
namespace {

constexpr double least_periods_in_row = 5;
// Where samples cover less than this allows for, the rest of the time is left without a stack.
constexpr double largest_scale = 2;

// For each of the location's frames, the report's. `frame_of(caller, site)` gives one.
std::vector<uint32_t> map_frames(const Tables& tables, const Definitions& definitions, uint32_t location,
                                 auto frame_of) {
    std::vector<uint32_t> map;
    std::vector<uint32_t> sites;
    tables.sampled_frames.for_each(location, [&](const SampledFrame& frame) {
        sites.clear();
        for (uint32_t site = frame.site; site != none; site = definitions.sites[site].caller) {
            // What was inlined from there counts as the program's own line.
            if (definitions.sites[site].caller == none ||
                !definitions.sites[site].place.is_in_system_header())
                sites.push_back(site);
        }
        uint32_t caller = frame.caller != none ? map[frame.caller] : none;
        for (const uint32_t site : sites | std::views::reverse) caller = frame_of(caller, site);
        map.push_back(caller);
    });
    return map;
}

}  // namespace

void collect_stacks(const Tables& tables, Report& report) {
    Sampling& sampling = report.sampling;
    std::map<std::string_view, uint32_t> functions;
    for (uint32_t location = 0; location < report.threads.size(); ++location) {
        const LocationTotals totals = tables.locations.only(location);
        sampling.period = std::max(sampling.period, static_cast<double>(totals.sample_period_ns) / 1e9);
        map_frames(tables, report.definitions, location, [&](uint32_t caller, uint32_t site) {
            const auto [frame, added] =
                sampling.frame_numbers.try_emplace(pair_key(caller, site), sampling.frames.size());
            if (!added) return frame->second;
            const Place& place = report.definitions.sites[site].place;
            const auto [function, is_new] = functions.try_emplace(place.function, functions.size());
            if (is_new) report.functions.push_back({place.function, place});
            sampling.frames.push_back({caller, function->second, site});
            return frame->second;
        });
    }
}

LocationSamples::LocationSamples(const Tables& tables, const Report& report, uint32_t location)
    : rows(tables.rows.all(location)),
      groups(rows.size(), none),
      sampled_shares(rows.size()),
      samples(tables.samples.all(location)) {
    const Definitions& definitions = report.definitions;
    frames = map_frames(tables, definitions, location, [&](uint32_t caller, uint32_t site) {
        return report.sampling.frame_numbers.at(pair_key(caller, site));
    });
    for (Sample& sample : samples) sample.frame = sample.frame != none ? frames[sample.frame] : none;
    for (const RowTotals& row : rows)
        activities.push_back(row.region != none ? definitions.regions[row.region].activity
                                                : Activity::computation);
    if (tables.locations.only(location).has_stacks == 0) return;

    // The rate falls in a long run.
    double length = 0;
    double count = 0;
    for (const Sample& sample : samples) {
        if (sample.is_on_cpu() && sample.other_thread == 0) length += sample.seconds, count += sample.count;
    }
    const double period = std::max(report.sampling.period, length / std::max(count, 1.0));
    std::map<Activity, uint32_t> short_rows;
    std::vector<double> times(rows.size());
    for (uint32_t row = 0; row < rows.size(); ++row) {
        if (activities[row] != Activity::computation && activities[row] != Activity::io) continue;
        const double time = definitions.seconds(rows[row].exclusive);
        const bool is_short = time < least_periods_in_row * period;
        groups[row] = is_short ? short_rows.try_emplace(activities[row], row).first->second : row;
        times[groups[row]] += time;
    }
    std::vector<double> sampled(rows.size());
    for (const Sample& sample : samples) {
        if (divides_row(sample)) sampled[groups[sample.row]] += sample.seconds;
    }
    for (uint32_t group = 0; group < rows.size(); ++group) {
        if (times[group] > 0)
            sampled_shares[group] = std::min(largest_scale * sampled[group] / times[group], 1.0);
    }
    for (Sample& sample : samples) {
        if (!divides_row(sample)) continue;
        const uint32_t group = groups[sample.row];
        sample.seconds *= std::min(times[group] / sampled[group], largest_scale);
    }
}

// The tracer stands between the program and the C library's I/O.
bool LocationSamples::is_of_program(const Sample& sample) const {
    if (sample.other_thread != 0 || sample.row == none) return !sample.in_runtime;
    return activities[sample.row] == Activity::io ||
           (activities[sample.row] == Activity::computation && !sample.in_runtime);
}

double LocationSamples::share_in_focus(const Sample& sample) const {
    return sample.row != none ? ratio(rows[sample.row].in_focus, rows[sample.row].exclusive) : 0;
}

void for_each_sample(const Tables& tables, const RowMaps& maps, const Report& report, uint32_t location,
                     const std::function<void(const Sample&)>& visit) {
    const LocationSamples all(tables, report, location);
    for (Sample sample : all.samples) {
        sample.in_runtime = !all.is_of_program(sample);
        sample.row = sample.row != none ? maps[location][sample.row] : none;
        visit(sample);
    }
}

uint32_t user_frame(const Report& report, uint32_t frame) {
    const std::vector<StackFrame>& frames = report.sampling.frames;
    uint32_t found = none;
    for (uint32_t each = frame; each != none; each = frames[each].caller) {
        const Site& site = report.definitions.sites[frames[each].site];
        if (site.is_in_library || site.place.is_in_system_header()) continue;
        // A library that is linked in statically has no lines, where the code around it has.
        if (found != none && site.module != report.definitions.sites[frames[found].site].module) break;
        if (site.place.line != 0) return each;
        if (found == none) found = each;
    }
    return found != none ? found : frame;
}

}  // namespace rankscope::report
