#include "writers/otf2/seal/pairing.hpp"

#include "writers/otf2/common/membership.hpp"

namespace rankscope::otf2 {

void Pairing::add(const journal::Contents& contents, const std::vector<MessageRange>& ranges) {
    if (!contents.mpi.has_ever_paused) return;
    paused_ranks_.insert(contents.rank());
    const std::vector<uint64_t> keys = communicator_keys(contents.mpi);
    std::map<uint32_t, std::vector<uint64_t>> members_by_group;
    for (uint32_t index = 0; index < ranges.size(); ++index) {
        const auto& [channel, first, count] = ranges[index];
        const journal::CommunicatorDefinition& communicator =
            contents.mpi.communicators.at(channel.communicator);
        const uint32_t group = communicator.peer_group();
        std::vector<uint64_t>& members = members_by_group[group];
        if (members.empty()) members = world_ranks(contents.mpi.groups[group], contents.ranks());
        if (static_cast<size_t>(channel.peer) >= members.size()) continue;

        Key key{keys[channel.communicator],
                {contents.rank(), static_cast<uint32_t>(members[channel.peer])},
                channel.tag};
        if (channel.is_receive) std::swap(key.ranks[0], key.ranks[1]);
        channels_[key][channel.is_receive ? 1 : 0].push_back({first, first + count, index});
    }
}

void Pairing::decide() {
    for (auto& [key, sides] : channels_) decide(key, sides);
    channels_.clear();
}

// Goes along both sides, and keeps a range only if a reader would pair its first message rightly.
void Pairing::decide(const Key& key, std::array<std::vector<Range>, 2>& sides) {
    struct Cursor {
        size_t range = 0;
        uint64_t used = 0;
    };
    std::array<Cursor, 2> at;
    auto next_message = [&](size_t side) { return sides[side][at[side].range].first + at[side].used; };
    auto drop = [&](size_t side) { unpaired_.emplace(key.ranks[side], sides[side][at[side].range++].index); };
    auto has_more = [&](size_t side) { return at[side].range < sides[side].size(); };

    // A rank that never paused has written all its messages, and none of them can be set aside.
    for (size_t side : {0, 1}) {
        if (!paused_ranks_.contains(key.ranks[side])) sides[side] = {{0, UINT64_MAX, UINT32_MAX}};
    }
    while (has_more(0) && has_more(1)) {
        if (next_message(0) != next_message(1)) {
            const size_t behind = next_message(0) < next_message(1) ? 0 : 1;
            // The rest of a range that is partly paired stays, so nothing on the other side may follow.
            drop(at[behind].used == 0 && sides[behind][at[behind].range].end != UINT64_MAX ? behind
                                                                                           : 1 - behind);
            continue;
        }
        const uint64_t common =
            std::min(sides[0][at[0].range].end, sides[1][at[1].range].end) - next_message(0);
        for (size_t side : {0, 1}) {
            at[side].used += common;
            if (next_message(side) == sides[side][at[side].range].end) at[side] = {at[side].range + 1, 0};
        }
    }
}

}  // namespace rankscope::otf2
