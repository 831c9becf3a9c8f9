#include "tools/report/view/requests.hpp"

#include <fmt/format.h>

#include <charconv>

#include "tools/report/formats/html/page_timeline.hpp"
#include "tools/report/formats/html/sources.hpp"

namespace rankscope::report {
namespace {

// These bound the time of an answer, and its size.
constexpr uint64_t most_columns = 8192;
constexpr uint64_t least_columns = 32;
constexpr uint64_t most_cells_read = 400'000;
constexpr uint64_t most_cells_sent = 100'000;
constexpr size_t most_messages = 20'000;

uint64_t number(const Parameters& parameters, const char* name, uint64_t least, uint64_t most) {
    const auto found = parameters.find(name);
    const std::string_view text = found == parameters.end() ? std::string_view() : found->second;
    uint64_t value = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc() || end != text.data() + text.size() || value < least || value > most)
        throw BadRequest(fmt::format("{} must be a number from {} to {}", name, least, most));
    return value;
}

uint32_t index_below(const Parameters& parameters, const char* name, size_t count) {
    if (count == 0) throw BadRequest(fmt::format("this trace has no {}", name));
    return number(parameters, name, 0, count - 1);
}

struct Selection {
    Selection(const TimelineIndex& index, const Parameters& parameters) {
        const Definitions& definitions = index.analysis().plan.definitions;
        const Ticks length = definitions.end - definitions.begin;
        const Ticks from = number(parameters, "from", 0, length);
        time_range = {definitions.begin + from,
                      definitions.begin + number(parameters, "to", from + 1, length)};
        first = index_below(parameters, "first", definitions.locations.size());
        end = number(parameters, "end", first + 1, definitions.locations.size());
    }

    TimeSpan time_range;
    uint32_t first;
    uint32_t end;
};

}  // namespace

std::string answer_picture(const TimelineIndex& index, const Parameters& parameters) {
    const Definitions& definitions = index.analysis().plan.definitions;
    const size_t locations = definitions.locations.size();
    const auto [time_range, first, end] = Selection(index, parameters);
    PictureRequest request{};
    request.time_range = time_range;
    request.lanes = split_into_lanes(first, end, most_lanes);
    request.stack_points = number(parameters, "columns", 1, most_columns);
    request.columns = std::min(request.stack_points,
                               std::max(least_columns, std::min(most_cells_read / (end - first),
                                                                most_cells_sent / request.lanes.size())));
    request.counter_points = std::min(request.columns, most_cells_sent / 4 / request.lanes.size());
    request.most_messages = most_messages;
    if (parameters.contains("pinned"))
        request.lanes.push_back({index_below(parameters, "pinned", locations), 1});
    if (parameters.contains("stacks")) request.stacks_of = {index_below(parameters, "stacks", locations)};
    if (parameters.contains("counter"))
        request.counter_columns = {index_below(parameters, "counter", definitions.counter_columns)};
    return to_text(describe(take_picture(index, request), request, definitions));
}

std::string answer_statistics(const TimelineIndex& index, const Parameters& parameters) {
    const Report& report = index.analysis().report;
    const auto [time_range, first, end] = Selection(index, parameters);
    Json rows = Json::array();
    for (const RowTime& row : index.row_times(time_range, first, end)) {
        rows.push_back({{"row", row.row},
                        {"colour", index_of(report.rows[row.row].activity)},
                        {"spans", row.spans},
                        {"time", row.time},
                        {"waited", row.waited}});
    }
    return to_text(rows);
}

std::string answer_source(const Sources& sources, const Parameters& parameters) {
    return to_text(sources.read(index_below(parameters, "file", sources.size())));
}

}  // namespace rankscope::report
