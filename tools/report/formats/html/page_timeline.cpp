
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "tools/report/formats/html/embed.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

constexpr size_t name_bytes = 400'000;
// Times are whole numbers of this many parts of the span.
constexpr double time_steps = 1e8;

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
            if (counter.column != none) counters[counter.column] = counter.name;
        }
        for (Json& name : counters) shorten(name);
        out_ << ",\"counters\":";
        embed(counters, out_);
        out_ << ",\"names\":";
        embed({rows_.size(), [&](size_t index) { return Json(words::row(report_.rows[rows_[index]])); }},
              name_bytes, out_);
        std::vector<int64_t> activities;
        activities.reserve(rows_.size());
        for (const uint32_t row : rows_)
            activities.push_back(static_cast<int64_t>(report_.rows[row].activity));
        Json awaited;
        for (const WaitTraits& wait : wait_table) awaited.push_back(wait.awaited);
        out_ << ",\"awaited\":" << awaited << ",\"idle_wait\":" << index_of(WaitKind::idle_threads)
             << ",\"activities\":";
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
        out_ << fmt::format("[{}]", fmt::join(numbers, ","));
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

}  // namespace

void write_page_timeline(const Report& report, std::ostream& out) {
    TimelineWriter(report, out).write();
}

}  // namespace rankscope::report
