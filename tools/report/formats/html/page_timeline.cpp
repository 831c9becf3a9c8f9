#include "tools/report/formats/html/page_timeline.hpp"

#include <numeric>
#include <set>

#include "tools/report/formats/html/embed.hpp"
#include "tools/report/model/ranking.hpp"
#include "tools/report/model/words.hpp"
#include "tools/report/timeline/packed_numbers.hpp"

namespace rankscope::report {
namespace {

// An occurrence is shown with all locations if they are few, and otherwise with its block and the awaited
// one.
constexpr uint32_t few_locations = 64;
constexpr uint32_t locations_per_block = 16;
constexpr size_t most_stack_lanes = 32;

uint32_t count_locations(const TimelineIndex& index) {
    return index.analysis().maps.size();
}

std::vector<uint32_t> counter_columns(const Definitions& definitions) {
    std::vector<uint32_t> columns;
    for (const Counter& counter : definitions.counters) {
        if (counter.column != none) columns.push_back(counter.column);
    }
    return columns;
}

Json draw(const TimelineIndex& index, const PictureRequest& request) {
    return describe(take_picture(index, request), request, index.analysis().plan.definitions);
}

PictureRequest request_around(const TimelineIndex& index, const Occurrence& occurrence) {
    const Plan& plan = index.analysis().plan;
    const Ticks margin = 3 * occurrence.length();
    const uint32_t locations = count_locations(index);
    const uint32_t first =
        locations <= few_locations ? 0 : occurrence.location / locations_per_block * locations_per_block;
    const uint32_t end =
        locations <= few_locations ? locations : std::min(first + locations_per_block, locations);
    PictureRequest request{
        .time_range = {plan.span.clamp(occurrence.begin - std::min(occurrence.begin, margin)),
                       plan.span.clamp(occurrence.end + margin)},
        .lanes = split_into_lanes(first, end, most_lanes),
        .columns = std::min<uint64_t>(4000, 16'000 / (end - first)),
        .exact_spans = 0,
        .most_messages = 3000,
        .counter_columns = counter_columns(plan.definitions),
        .counter_points = 2000 / (end - first),
        .stacks_of = {occurrence.location},
        .stack_points = 2000};
    if (occurrence.culprit != none) {
        request.stacks_of.push_back(occurrence.culprit);
        if (occurrence.culprit < first || occurrence.culprit >= end)
            request.lanes.push_back({occurrence.culprit, 1});
    }
    return request;
}

}  // namespace

Json describe_timeline(const TimelineIndex& index) {
    const Analysis& analysis = index.analysis();
    const Definitions& definitions = analysis.plan.definitions;
    PackedNumbers locations;
    uint64_t spans = 0;
    for (uint32_t location = 0; location < count_locations(index); ++location) {
        const Summary& whole = index.whole(location);
        locations.add(definitions.locations[location].rank);
        locations.add(definitions.locations[location].thread);
        locations.add(whole.end - std::min(whole.end, definitions.begin));
        spans += whole.spans;
    }
    PackedNumbers path;
    Ticks time = definitions.begin;
    for (const Interval& interval : analysis.report.timeline.critical_path) {
        path.add(interval.begin - time);
        path.add(interval.end - interval.begin);
        path.add(interval.what);
        time = interval.end;
    }
    Json json = {{"spans", spans},
                 {"ticks_per_second", definitions.ticks_per_second},
                 {"from", analysis.plan.span.begin - definitions.begin},
                 {"to", analysis.plan.span.end - definitions.begin},
                 {"locations", locations.take()},
                 {"few_locations", few_locations},
                 {"locations_per_block", locations_per_block},
                 {"most_lanes", most_lanes},
                 {"critical_path", path.take()},
                 {"colours", activity_names},
                 {"counters", Json::array()}};
    json["colours"].push_back("waiting");
    for (const WaitTraits& wait : wait_table) json["waits"].push_back(wait.label);
    for (const Counter& counter : definitions.counters) {
        if (counter.column != none)
            json["counters"].push_back({{"name", shortened(counter.name)}, {"column", counter.column}});
    }
    return json;
}

Json describe(const Picture& picture, const PictureRequest& request, const Definitions& definitions) {
    Json json = {{"from", request.time_range.begin - definitions.begin},
                 {"to", request.time_range.end - definitions.begin},
                 {"is_exact", picture.is_exact},
                 {"counters", request.counter_columns},
                 {"messages", picture.messages ? Json(*picture.messages) : Json()}};
    for (const char* key : {"lanes", "stacks", "frames"}) json[key] = Json::array();
    for (const Picture::Lane& lane : picture.lanes) {
        json["lanes"].push_back({{"first", lane.range.first},
                                 {"count", lane.range.count},
                                 {"pieces", lane.pieces},
                                 {"counters", lane.counters}});
    }
    for (const Picture::Stacks& stacks : picture.stacks)
        json["stacks"].push_back({{"location", stacks.location}, {"pieces", stacks.pieces}});
    for (const DrawnFrame& frame : picture.frames) {
        json["frames"].push_back({static_cast<int32_t>(frame.parent), shortened(frame.name),
                                  shortened(frame.place.file), frame.place.line, index_of(frame.activity),
                                  frame.is_phase});
    }
    return json;
}

std::vector<Occurrence> occurrences_of(const TimelineIndex& index, uint32_t row, uint32_t wait) {
    std::vector<Occurrence> occurrences = index.longest(row);
    std::erase_if(occurrences, [&](const Occurrence& occurrence) { return occurrence.wait != wait; });
    return occurrences;
}

std::vector<Occurrence> occurrences_of(const TimelineIndex& index, const WaitState& state) {
    return occurrences_of(index, state.row, index_of(state.kind));
}

std::vector<Occurrence> occurrences_of(const TimelineIndex& index, const Finding& finding) {
    const Report& report = index.analysis().report;
    std::vector<Occurrence> all;
    for (uint32_t number = 0; number < report.wait_states.size(); ++number) {
        const WaitState& state = report.wait_states[number];
        if (std::ranges::count(finding.wait_states, number) > 0 ||
            (state.row == finding.row && traits(state.kind).finding == finding.kind)) {
            std::ranges::copy(occurrences_of(index, state), std::back_inserter(all));
        }
    }
    keep_largest(all, &Occurrence::length, LongestOccurrences::most);
    const auto of_row = [&] {
        return finding.row != none ? occurrences_of(index, finding.row) : std::vector<Occurrence>();
    };
    if (!finding.worst) return all.empty() ? of_row() : all;

    // The report's worst one comes first. The rest are waits if it is one, and otherwise whole calls.
    const auto ticks = [&](double seconds) {
        return report.definitions.begin + std::llround(seconds * report.definitions.ticks_per_second);
    };
    Occurrence worst{ticks(finding.worst->from),
                     ticks(finding.worst->to),
                     finding.row,
                     none,
                     finding.worst->location,
                     none};
    const auto is_within_worst = [&](const Occurrence& other) {
        return other.location == worst.location && other.begin < worst.end && other.end > worst.begin;
    };
    if (const auto wait = std::ranges::find_if(all, is_within_worst);
        wait != all.end() && 2 * wait->length() > worst.length()) {
        worst = *wait;
    } else {
        all = of_row();
    }
    std::erase_if(all, is_within_worst);
    if (worst.end > worst.begin) all.insert(all.begin(), worst);
    return all;
}

Json describe(const std::vector<Occurrence>& occurrences, const Definitions& definitions) {
    Json list = Json::array();
    for (const Occurrence& occurrence : occurrences) {
        list.push_back({occurrence.location, occurrence.begin - definitions.begin,
                        occurrence.end - definitions.begin, static_cast<int32_t>(occurrence.culprit)});
    }
    return list;
}

Json overview(const TimelineIndex& index, size_t bytes, bool with_details) {
    const Plan& plan = index.analysis().plan;
    PictureRequest request{};
    request.time_range = {plan.span.begin, std::max(plan.span.end, plan.span.begin + 1)};
    request.lanes = split_into_lanes(0, count_locations(index), most_lanes);
    if (with_details) {
        request.counter_columns = counter_columns(plan.definitions);
        request.stacks_of.resize(
            request.lanes[0].count > 1 ? 1 : std::min(request.lanes.size(), most_stack_lanes));
        std::iota(request.stacks_of.begin(), request.stacks_of.end(), 0);
    }
    // The divisors are the usual sizes of each part's items, over its share of the room.
    for (size_t room = bytes;; room = room * 2 / 3) {
        const size_t lanes = request.lanes.size();
        request.columns = room / 22 / lanes;
        request.exact_spans = room / 12 / lanes;
        request.most_messages = with_details ? room / 60 : 0;
        request.counter_points = room / 100 / lanes / std::max<size_t>(request.counter_columns.size(), 1);
        request.stack_points = room / 50 / std::max<size_t>(request.stacks_of.size(), 1);
        Json json = draw(index, request);
        if (embed(json).size() <= bytes || request.columns == 0) return json;
    }
}

Json close_ups(const TimelineIndex& index, size_t bytes) {
    constexpr size_t most_of_a_table = 12;
    constexpr size_t most_pictures = 200;
    const Report& report = index.analysis().report;
    std::vector<std::vector<Occurrence>> lists;
    lists.reserve(report.findings.size());
    for (const Finding& finding : report.findings) lists.push_back(occurrences_of(index, finding));
    for (const WaitState& state :
         std::span(report.wait_states).first(std::min(report.wait_states.size(), most_of_a_table)))
        lists.push_back(occurrences_of(index, state));
    for (const uint32_t row : largest(report.rows, &Row::in_focus, most_of_a_table))
        lists.push_back(occurrences_of(index, row));

    Json pictures = Json::array();
    std::set<std::pair<uint32_t, Ticks>> taken;
    for (size_t place = 0; place < LongestOccurrences::most; ++place) {
        for (const std::vector<Occurrence>& list : lists) {
            if (place >= list.size() || !taken.emplace(list[place].location, list[place].begin).second)
                continue;
            const PictureRequest request = request_around(index, list[place]);
            if (request.time_range.length() == 0) continue;
            Json picture = draw(index, request);
            const size_t size = embed(picture).size();
            if (size > bytes || pictures.size() == most_pictures) return pictures;
            bytes -= size;
            pictures.push_back(std::move(picture));
        }
    }
    return pictures;
}

}  // namespace rankscope::report
