#pragma once

#include <deque>

#include "writers/otf2/common/channel_log.hpp"
#include "writers/otf2/events/spool.hpp"
#include "writers/sources/mpi/request_tracker.hpp"

namespace rankscope::otf2 {

// Tells which Request each record refers to, location by location. One thread may end what another began, so
// if several use requests, all are first followed together in the order of time, and the answers kept.
class Requests {
public:
    Requests(const journal::JournalReader& journal, uint64_t end, const std::filesystem::path& scratch);

    void turn_to(uint32_t location);
    void lose_track() {
        follows_gap_ = true;
        if (!answers_) tracker_.forget();
    }
    // Whether some of the location's earlier records were lost.
    bool follows_gap() const { return follows_gap_; }

    // To be called for each such record of the location, in order.
    template <ConcernsRequest Record>
    const Request& resolve(const Record& record, bool paused = false) {
        if (!answers_) [[likely]]
            return tracker_.track(record, paused);
        return answer_ = answers_->next().value_or(Request{});
    }

    std::vector<Request> open() const { return tracker_.open(); }

    // Requests whose beginning was left out of the archive while their end would not be.
    std::set<uint64_t> omitted;
    // Channels, too, are shared by all locations.
    ChannelLog channels;

private:
    RequestTracker tracker_;
    std::deque<Spool<Request>> spools_;
    std::optional<Spool<Request>::Reader> answers_;
    Request answer_;
    bool follows_gap_ = false;
};

}  // namespace rankscope::otf2
