#include <algorithm>

#include "tools/report/output/document.hpp"
#include "tools/report/output/formats.hpp"
#include "tools/report/page/assets.hpp"
#include "tools/report/summary/words.hpp"

namespace rankscope::report {
namespace {

// With the timeline's limits in Plan, these keep a page under 10 MB.
constexpr size_t table_bytes = 220'000;
constexpr size_t name_bytes = 400'000;
constexpr size_t longest_text = 400;
constexpr size_t longest_list = 16;
constexpr uint32_t most_matrix_cells = 128;
// Times are whole numbers of this many parts of the span.
constexpr double time_steps = 1e8;

void shorten(Json& json) {
    if (json.is_string() && json.get_ref<std::string&>().size() > longest_text) {
        json = json.get<std::string>().substr(0, longest_text) + "...";
    }
    if (json.is_array() && json.size() > longest_list) json.erase(json.begin() + longest_list, json.end());
    if (!json.is_structured()) return;
    for (Json& part : json) shorten(part);
}

// Writes JSON into a script element, where only "<" could end it.
class Embedder {
public:
    explicit Embedder(std::ostream& out) : out_(out) {}

    size_t write(const Json& json) {
        size_t size = 0;
        for (const char letter : to_text(json)) {
            letter == '<' ? out_ << "\\u003c" : out_ << letter;
            size += letter == '<' ? 6 : 1;
        }
        return size;
    }

    // As many entries as fit. The lists are sorted, so those are the ones that matter.
    void write(const Listing& listing, size_t bytes) {
        out_ << "{\"size\":" << listing.size << ",\"rows\":[";
        for (size_t index = 0, size = 0; index < listing.size && size < bytes; ++index) {
            Json entry = listing.entry(index);
            if (entry.is_object()) entry.erase("regions");
            shorten(entry);
            if (index > 0) out_ << ',';
            size += write(entry);
        }
        out_ << "]}";
    }

private:
    std::ostream& out_;
};

class TimelineWriter {
public:
    TimelineWriter(const Report& report, std::ostream& out)
        : report_(report), timeline_(report.timeline), out_(out) {}

    void write() {
        order_rows();
        out_ << "{\"start\":" << to_text(report_.chosen ? report_.chosen->first : 0) << ",\"step\":"
             << to_text(report_.definitions.seconds(timeline_.end - timeline_.begin) / time_steps)
             << ",\"lanes\":[";
        for (const TimelineLane& lane : timeline_.lanes) {
            if (&lane != timeline_.lanes.data()) out_ << ',';
            write_lane(lane);
        }
        out_ << "],\"path\":";
        write_intervals(timeline_.critical_path, nullptr);
        std::vector<int64_t> messages;
        for (const Message& message : timeline_.messages) {
            messages.insert(messages.end(),
                            {steps(message.sent), steps(message.received) - steps(message.sent),
                             message.sender, message.receiver});
        }
        out_ << ",\"messages\":";
        write_numbers(messages);
        Json counters = Json::array();
        for (const Counter& counter : report_.definitions.counters) {
            if (counter.column != none) counters[counter.column] = counter.name.substr(0, longest_text);
        }
        out_ << ",\"counters\":";
        Embedder(out_).write(counters);
        out_ << ",\"names\":";
        Embedder(out_).write(
            {"", rows_.size(), [&](size_t index) { return Json(words::row(report_.rows[rows_[index]])); }},
            name_bytes);
        std::vector<int64_t> activities;
        activities.reserve(rows_.size());
        for (const uint32_t row : rows_)
            activities.push_back(static_cast<int64_t>(report_.rows[row].activity));
        out_ << ",\"activities\":";
        write_numbers(activities);
        out_ << '}';
    }

private:
    // The longest rows get the smallest numbers, and keep their names if not all fit.
    void order_rows() {
        numbers_.assign(report_.rows.size(), none);
        for (const TimelineLane& lane : timeline_.lanes) {
            for (const Interval& interval : lane.intervals) {
                if (std::exchange(numbers_[interval.what], 0) == none) rows_.push_back(interval.what);
            }
        }
        std::sort(rows_.begin(), rows_.end(), [&](uint32_t a, uint32_t b) {
            return std::pair(report_.rows[b].exclusive, a) < std::pair(report_.rows[a].exclusive, b);
        });
        for (uint32_t number = 0; number < rows_.size(); ++number) numbers_[rows_[number]] = number;
    }

    int64_t steps(Ticks time) const {
        const Ticks since = std::clamp(time, timeline_.begin, timeline_.end) - timeline_.begin;
        return std::llround(static_cast<double>(since) * time_steps /
                            static_cast<double>(std::max<Ticks>(timeline_.end - timeline_.begin, 1)));
    }

    void write_numbers(const std::vector<int64_t>& numbers) {
        out_ << '[';
        for (size_t index = 0; index < numbers.size(); ++index)
            out_ << (index > 0 ? "," : "") << numbers[index];
        out_ << ']';
    }

    // Three numbers each: the gap before it, its length, and what it is.
    void write_intervals(const std::vector<Interval>& intervals, const std::vector<uint32_t>* renumber) {
        std::vector<int64_t> numbers;
        int64_t end = 0;
        for (const Interval& interval : intervals) {
            numbers.insert(
                numbers.end(),
                {steps(interval.begin) - end, steps(interval.end) - steps(interval.begin),
                 static_cast<int64_t>(renumber != nullptr ? (*renumber)[interval.what] : interval.what)});
            end = steps(interval.end);
        }
        write_numbers(numbers);
    }

    void write_lane(const TimelineLane& lane) {
        out_ << "{\"location\":" << lane.location
             << ",\"name\":" << to_text(words::location(report_.definitions, lane.location))
             << ",\"intervals\":";
        write_intervals(lane.intervals, &numbers_);
        out_ << ",\"waits\":";
        write_intervals(lane.waits, nullptr);
        out_ << ",\"slices\":";
        write_numbers({steps(timeline_.begin + lane.slices[0]), steps(timeline_.begin + lane.slices[1])});
        out_ << ",\"counters\":[";
        for (uint32_t column = 0; column < report_.definitions.counter_columns; ++column) {
            std::vector<int64_t> increases;
            Reading previous{timeline_.begin, column, 0};
            for (const Reading& reading : lane.readings) {
                if (reading.column != column) continue;
                increases.insert(increases.end(),
                                 {steps(reading.time) - steps(previous.time),
                                  std::llround(reading.total) - std::llround(previous.total)});
                previous = reading;
            }
            if (column > 0) out_ << ',';
            write_numbers(increases);
        }
        out_ << "]}";
    }

    const Report& report_;
    const Timeline& timeline_;
    std::ostream& out_;
    std::vector<uint32_t> rows_;
    std::vector<uint32_t> numbers_;
};

// Neighbouring ranks share a cell where there are too many.
Json coarse_matrix(const Report& report) {
    const uint32_t width = (report.definitions.ranks + most_matrix_cells - 1) / most_matrix_cells;
    const uint32_t side = (report.definitions.ranks + width - 1) / width;
    std::vector<uint64_t> counts(size_t{side} * side);
    std::vector<uint64_t> bytes(counts.size());
    for (const Link& link : report.matrix) {
        const size_t cell = link.sender / width * side + link.receiver / width;
        counts[cell] += link.amount.count;
        bytes[cell] += link.amount.bytes;
    }
    Json json;
    json["side"] = side;
    json["ranks_per_cell"] = width;
    json["count"] = counts;
    json["bytes"] = bytes;
    return json;
}

}  // namespace

void write_html(const Report& report, std::ostream& out) {
    Document document(report);
    Embedder embedder(out);
    out << page::markup << "<style>\n"
        << page::style << "</style>\n"
        << R"(<script type="application/json" id="data">{"head":)";
    document.head["run"]["missing"] = report.missing_ranks.empty() ? "" : words::ranks(report.missing_ranks);
    shorten(document.head);
    embedder.write(document.head);
    out << ",\"tables\":{";
    for (const Listing& listing : document.listings) {
        if (listing.name == "matrix" || listing.name == "ranks") continue;
        out << (&listing != document.listings.data() ? "," : "") << to_text(listing.name) << ':';
        embedder.write(listing, table_bytes);
    }
    out << "},\"matrix\":";
    embedder.write(coarse_matrix(report));
    out << ",\"timeline\":";
    TimelineWriter(report, out).write();
    out << "}</script>\n<script>\n" << page::script << "</script>\n</body>\n</html>\n";
}

}  // namespace rankscope::report
