#include "writers/sources/mpi/requests.hpp"

#include <functional>
#include <queue>

namespace rankscope::otf2 {
namespace {

template <typename Record>
constexpr bool frees_a_handle =
    std::is_same_v<Record, journal::RequestEnded> || std::is_same_v<Record, journal::RequestFreed> ||
    std::is_same_v<Record, journal::MatchReceived>;

// Stops at each record of one location that concerns a request.
class RequestCursor {
public:
    RequestCursor(const journal::JournalReader& journal, uint32_t location, uint64_t end)
        : location(location), stream_(journal, location), end_(end) {}

    bool advance() {
        track = nullptr;
        stream_.read_until(*this, [&] { return track || past_the_end_; });
        return track && !past_the_end_;
    }

    // Another thread may be given a handle again as soon as it is freed, which is well before the call
    // that freed it returns. So a request ends at the Enter of its call, and begins at the Leave.
    template <typename Record>
    void operator()(const Record& record) {
        constexpr bool is_paused = std::is_same_v<Record, journal::WhilePaused>;
        if constexpr (journal::Timed<Record>) past_the_end_ = record.time.ticks > end_;
        if constexpr (is_paused || std::is_same_v<Record, journal::Enter>) entered_ = record.time.ticks;
        if constexpr (ConcernsRequest<Record>) {
            time = frees_a_handle<Record> ? entered_ : record.time.ticks;
            track = [record, paused = paused_](RequestTracker& tracker) {
                return tracker.track(record, paused);
            };
        }
        if constexpr (std::is_same_v<Record, journal::Gap>) follows_gap = true;
        paused_ = is_paused;
    }

    uint32_t location;
    uint64_t time = 0;
    bool follows_gap = false;
    std::function<Request(RequestTracker&)> track;

private:
    journal::StreamReader stream_;
    uint64_t end_;
    uint64_t entered_ = 0;
    bool paused_ = false;
    bool past_the_end_ = false;
};

}  // namespace

Requests::Requests(const journal::JournalReader& journal, uint64_t end,
                   const std::filesystem::path& scratch) {
    const size_t locations = journal.contents().locations.size();
    std::deque<RequestCursor> cursors;
    for (uint32_t location = 0; location < locations; ++location) {
        const journal::BufferHeader buffer = journal.buffer_header(location);
        if (buffer.uses_requests != 0 || buffer.magic == 0) cursors.emplace_back(journal, location, end);
    }
    if (cursors.size() < 2) return;

    for (size_t location = 0; location < locations; ++location) spools_.emplace_back(scratch);
    auto later = [](const RequestCursor* a, const RequestCursor* b) { return a->time > b->time; };
    std::priority_queue<RequestCursor*, std::vector<RequestCursor*>, decltype(later)> earliest_first;
    for (RequestCursor& cursor : cursors) {
        if (cursor.advance()) earliest_first.push(&cursor);
        if (cursor.follows_gap) tracker_.lose_count();
    }
    while (!earliest_first.empty()) {
        RequestCursor* cursor = earliest_first.top();
        earliest_first.pop();
        spools_[cursor->location].push(cursor->track(tracker_));
        if (cursor->advance()) earliest_first.push(cursor);
        if (cursor->follows_gap) tracker_.lose_count();
    }
}

void Requests::turn_to(uint32_t location) {
    follows_gap_ = false;
    if (!spools_.empty()) answers_.emplace(spools_[location]);
}

}  // namespace rankscope::otf2
