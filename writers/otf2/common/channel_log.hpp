#pragma once

// Readers pair the k-th send on a channel with its k-th receive. If recording was off for a send but not for
// its receive, all later ones would pair wrongly, and a process cannot know what its peers have left out. So
// a process that paused writes each range of consecutive sends or receives with a communicator id of its own.
// The sealer sees both sides. It maps that id to the true communicator if the range pairs rightly, and else
// to one with no partners.

#include <map>
#include <set>

#include "writers/journal/journal_reader.hpp"

namespace rankscope::otf2 {

// One side of the messages that cannot overtake each other.
struct Channel {
    uint32_t communicator;
    int32_t peer;
    int32_t tag;
    bool is_receive;
    auto fields() { return std::tie(communicator, peer, tag, is_receive); }
    auto operator<=>(const Channel&) const = default;
};

// Consecutive sends or receives that were written, numbered among all that the channel carried.
struct MessageRange {
    static constexpr uint32_t first_id = 1 << 30;
    Channel channel;
    uint64_t first;
    uint64_t count;
    auto fields() { return std::tie(channel, first, count); }
};

class ChannelLog {
public:
    // The communicator id to write the channel's next send or receive with, or none if it must be left out.
    uint32_t add(const Channel& channel, const journal::Contents& contents,
                 std::vector<MessageRange>& ranges) {
        if (!contents.mpi.has_ever_paused && uncertain_.empty()) [[likely]]
            return channel.communicator;
        return add_among_omissions(channel, contents, ranges);
    }
    void add_paused(const Channel& channel);
    // The channel may or may not have carried a message. Negative peers and tags stand for any.
    void add_uncertain(const Channel& channel);

private:
    struct Progress {
        uint64_t count = 0;
        uint64_t since_omission = 0;
        size_t range = 0;
    };

    uint32_t add_among_omissions(const Channel& channel, const journal::Contents& contents,
                                 std::vector<MessageRange>& ranges);
    Progress* progress_of(const Channel& channel);

    std::map<Channel, Progress> channels_;
    std::set<Channel> uncertain_;
};

}  // namespace rankscope::otf2
