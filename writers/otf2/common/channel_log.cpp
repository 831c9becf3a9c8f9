#include "writers/otf2/common/channel_log.hpp"

#include <algorithm>

namespace rankscope::otf2 {

namespace {

// Messages that were under way when recording resumed may lack their partners. So the first few after a pause
// each get a range of their own, and can be set aside without the rest.
constexpr uint64_t single_messages = 16;
constexpr size_t most_channels = 100'000;
constexpr int32_t any = -1;

// The sealer holds the ranges of all ranks at once.
size_t most_ranges(uint32_t ranks) {
    return std::clamp<size_t>((size_t{1} << 20) / std::max(ranks, 1U), 4096, 100'000);
}

}  // namespace

ChannelLog::Progress* ChannelLog::progress_of(const Channel& channel) {
    if (channels_.size() < most_channels) return &channels_[channel];
    const auto found = channels_.find(channel);
    return found != channels_.end() ? &found->second : nullptr;
}

void ChannelLog::add_paused(const Channel& channel) {
    if (Progress* progress = progress_of(channel)) *progress = {progress->count + 1, 0, 0};
}

void ChannelLog::add_uncertain(const Channel& channel) {
    uncertain_.insert(
        {channel.communicator, std::max(channel.peer, any), std::max(channel.tag, any), channel.is_receive});
}

uint32_t ChannelLog::add_among_omissions(const Channel& channel, const journal::Contents& contents,
                                         std::vector<MessageRange>& ranges) {
    for (int32_t peer : {channel.peer, any}) {
        for (int32_t tag : {channel.tag, any}) {
            if (uncertain_.contains({channel.communicator, peer, tag, channel.is_receive}))
                return journal::no_communicator;
        }
    }
    if (!contents.mpi.has_ever_paused) return channel.communicator;

    Progress* progress = progress_of(channel);
    if (progress == nullptr) return journal::no_communicator;
    if (progress->since_omission <= single_messages) {
        if (ranges.size() >= most_ranges(contents.ranks())) {
            add_paused(channel);
            return journal::no_communicator;
        }
        progress->range = ranges.size();
        ranges.push_back({channel, progress->count, 0});
    }
    ++progress->count;
    ++progress->since_omission;
    ++ranges[progress->range].count;
    return MessageRange::first_id + progress->range;
}

}  // namespace rankscope::otf2
