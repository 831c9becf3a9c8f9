#include "tools/report/timeline/picture.hpp"

#include "tools/report/timeline/packed_numbers.hpp"

namespace rankscope::report {
namespace {

constexpr uint64_t has_wait = 16;
constexpr uint64_t has_bytes = 32;
constexpr double whole_share = 10'000;
static_assert(activities < has_wait);

// Bounds the search for the messages of some lanes among those of all.
constexpr uint64_t most_messages_read = 1 << 22;

// `time` is summed over `threads`.
void add_mixed_piece(PackedNumbers& out, const Summary& summary, uint32_t threads) {
    out.add(summary.length());
    out.add(0);
    out.add(summary.spans);
    out.add(summary.longest_row);
    uint64_t mask = 0;
    for (size_t colour = 0; colour < colours; ++colour) mask |= uint64_t{summary.time[colour] > 0} << colour;
    out.add(mask);
    for (const Ticks time : summary.time) {
        if (time > 0) out.add(std::llround(whole_share * ratio(time, summary.length()) / threads));
    }
}

// One location. Long spans stay as they are, and short ones are joined until they fill a column.
class ThreadLane {
public:
    ThreadLane(Ticks origin, Ticks resolution) : origin_(origin), resolution_(resolution) {}

    void operator()(const Span& span) {
        if (span.length() >= resolution_) flush();
        if (pending_.spans == 0) only_ = span;
        add(span);
    }
    void operator()(const Summary& summary) {
        only_.reset();
        add(summary);
    }
    std::string finish() {
        flush();
        return out_.take();
    }

private:
    void add(const auto& part) {
        pending_.add(part);
        if (pending_.length() >= resolution_) flush();
    }

    void flush() {
        if (pending_.spans == 0) return;
        if (!std::exchange(begun_, true)) out_.add(pending_.begin - std::min(pending_.begin, origin_));
        if (pending_.spans == 1 && only_) {
            add_exact_piece(*only_);
        } else {
            add_mixed_piece(out_, pending_, 1);
        }
        pending_ = {};
    }

    void add_exact_piece(const Span& span) {
        out_.add(span.length());
        out_.add(1 + index_of(span.activity) + (span.waited > 0 ? has_wait : 0) +
                 (span.bytes > 0 ? has_bytes : 0));
        out_.add(span.row);
        if (span.waited > 0) {
            out_.add(span.waited);
            out_.add(span.wait_kind);
            out_.add(span.culprit);
        }
        if (span.bytes > 0) out_.add(span.bytes);
    }

    Ticks origin_;
    Ticks resolution_;
    PackedNumbers out_;
    bool begun_ = false;
    Summary pending_;
    std::optional<Span> only_;  // the first of the pending spans
};

// Several locations, summed up in columns of equal length.
class GroupLane {
public:
    GroupLane(TimeSpan time_range, Ticks resolution) : time_range_(time_range), resolution_(resolution) {
        for (Ticks time = time_range.begin; time < time_range.end; time += resolution)
            columns_.push_back({.begin = time, .end = std::min(time + resolution, time_range.end)});
    }

    void rewind() { current_ = 0; }
    void operator()(const Span& span) {
        const Ticks wait_end = span.begin + span.waited;
        spread(span, 1, span.length(), span.row, [&](Summary& column, TimeSpan part) {
            column.time[waiting_colour] += part.overlap(span.begin, wait_end);
            column.time[index_of(span.activity)] += part.overlap(wait_end, span.end);
        });
    }
    void operator()(const Summary& summary) {
        spread(summary, summary.spans, summary.longest, summary.longest_row,
               [&](Summary& column, TimeSpan part) {
                   const double share = ratio(part.length(), summary.length());
                   for (size_t colour = 0; colour < colours; ++colour)
                       column.time[colour] +=
                           static_cast<Ticks>(share * static_cast<double>(summary.time[colour]));
               });
    }
    std::string finish(Ticks origin, uint32_t threads) const {
        PackedNumbers out;
        out.add(time_range_.begin - origin);
        for (const Summary& column : columns_) add_mixed_piece(out, column, threads);
        return out.take();
    }

private:
    [[gnu::always_inline]] void spread(const auto& item, uint64_t spans, Ticks longest, uint64_t row,
                                       auto&& add) {
        const Ticks begin = time_range_.clamp(item.begin);
        if (begin >= columns_[current_].end) current_ = (begin - time_range_.begin) / resolution_;
        for (size_t index = current_; index < columns_.size() && columns_[index].begin < item.end; ++index) {
            Summary& column = columns_[index];
            column.spans += std::exchange(spans, 0);
            if (longest > column.longest) column.longest = longest, column.longest_row = row;
            add(column, TimeSpan{std::max(begin, column.begin), std::min(item.end, column.end)});
        }
    }

    TimeSpan time_range_;
    Ticks resolution_;
    std::vector<Summary> columns_;
    size_t current_ = 0;
};

Ticks length_of_one(TimeSpan time_range, uint64_t parts) {
    return time_range.length() / std::max<uint64_t>(parts, 1) + 1;
}

bool is_exact(const TimelineIndex& index, const PictureRequest& request, LaneRange range) {
    return range.count == 1 && index.whole(range.first).spans <= request.exact_spans;
}

std::string draw_pieces(const TimelineIndex& index, const PictureRequest& request, LaneRange range) {
    const Ticks origin = index.analysis().plan.definitions.begin;
    Ticks resolution = length_of_one(request.time_range, request.columns);
    TimelineIndex::Walker walker(index);
    if (range.count == 1) {
        if (is_exact(index, request, range)) resolution = 0;
        ThreadLane lane(origin, resolution);
        walker.walk(range.first, request.time_range, resolution, lane);
        return lane.finish();
    }
    GroupLane lane(request.time_range, resolution);
    for (uint32_t location = range.first; location < range.first + range.count; ++location) {
        lane.rewind();
        walker.walk(location, request.time_range, resolution, lane);
    }
    return lane.finish(origin, range.count);
}

std::string draw_counter(const Analysis& analysis, const PictureRequest& request, uint32_t location,
                         uint32_t column) {
    const Ticks resolution = length_of_one(request.time_range, request.counter_points);
    SeriesCursor<Reading> readings(analysis.tables.readings);
    readings.open(pair_key(location, column));
    const Reading* next = readings.after(request.time_range.begin);
    if (next == nullptr) return "";
    PackedNumbers out;
    Ticks time = next->begin;
    double total = next->before;
    out.add(time - analysis.plan.definitions.begin);
    const auto go_to = [&](Ticks later, double later_total) {
        out.add(later - std::exchange(time, later));
        out.add_float(later_total - std::exchange(total, later_total));
    };
    while (time < request.time_range.end && (next = readings.after(time + resolution - 1)) != nullptr) {
        if (next->begin > time && next->end - next->begin >= resolution) go_to(next->begin, next->before);
        go_to(next->end, next->after);
    }
    return out.take();
}

std::optional<std::string> draw_messages(const Analysis& analysis, const PictureRequest& request) {
    std::vector<bool> is_shown(analysis.maps.size(), false);
    for (const LaneRange& lane : request.lanes) {
        if (lane.count > 1) return std::nullopt;
        is_shown[lane.first] = true;
    }
    // Where clocks differ, a message may end before it begins.
    const auto overlaps = [&](const auto& item) {
        return std::min(item.begin, item.end) <= request.time_range.end &&
               std::max(item.begin, item.end) >= request.time_range.begin;
    };
    const Table<Message>& table = analysis.tables.messages.records();
    const std::span<const TimeSpan> extents = analysis.tables.messages.extents(table.chunks());
    std::vector<Message> messages;
    uint64_t read = 0;
    for (size_t chunk = 0; chunk < extents.size(); ++chunk) {
        if (!overlaps(extents[chunk])) continue;
        table.for_each(table.chunks().subspan(chunk, 1), [&](const Message& message) {
            if (overlaps(message) && (is_shown[message.sender] || is_shown[message.receiver]))
                messages.push_back(message);
        });
        read += table.chunks()[chunk].records;
        if (messages.size() > request.most_messages || read > most_messages_read) return std::nullopt;
    }
    std::ranges::stable_sort(messages, {}, &Message::begin);
    PackedNumbers out;
    Ticks previous = analysis.plan.definitions.begin;
    for (const Message& message : messages) {
        out.add_signed(static_cast<int64_t>(message.begin - std::exchange(previous, message.begin)));
        out.add_signed(static_cast<int64_t>(message.end - message.begin));
        out.add(message.sender);
        out.add(message.receiver);
        out.add(message.tag);
        out.add(message.bytes);
    }
    return out.take();
}

}  // namespace

std::vector<LaneRange> split_into_lanes(uint32_t first, uint32_t end, uint32_t most_lanes) {
    const uint32_t count = (end - first + most_lanes - 1) / most_lanes;
    std::vector<LaneRange> lanes;
    for (; first < end; first += count) lanes.push_back({first, std::min(count, end - first)});
    return lanes;
}

Picture take_picture(const TimelineIndex& index, const PictureRequest& request) {
    const Analysis& analysis = index.analysis();
    Picture picture;
    picture.lanes.resize(request.lanes.size());
    index.executor().run(1 + request.lanes.size(), [&](size_t job) {
        if (job == 0) {
            picture.messages = draw_messages(analysis, request);
            return;
        }
        Picture::Lane& lane = picture.lanes[job - 1];
        lane.range = request.lanes[job - 1];
        lane.pieces = draw_pieces(index, request, lane.range);
        if (lane.range.count > 1) return;
        for (const uint32_t column : request.counter_columns)
            lane.counters.push_back(draw_counter(analysis, request, lane.range.first, column));
    });
    picture.is_exact =
        std::ranges::all_of(request.lanes, [&](LaneRange lane) { return is_exact(index, request, lane); });
    StackDrawer stacks(analysis);
    for (const uint32_t location : request.stacks_of) {
        picture.stacks.push_back(
            {location, stacks.draw(location, request.time_range,
                                   length_of_one(request.time_range, request.stack_points))});
    }
    picture.frames = stacks.frames();
    return picture;
}

}  // namespace rankscope::report
