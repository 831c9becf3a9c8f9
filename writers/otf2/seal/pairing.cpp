#include "writers/otf2/seal/pairing.hpp"

#include "writers/otf2/common/membership.hpp"

namespace rankscope::otf2 {

void Pairing::add(const journal::Contents& contents, const std::vector<MessageRun>& runs) {
    if (!contents.mpi.paused) return;
    paused_ranks_.insert(contents.rank());
    const std::vector<uint64_t> keys = communicator_keys(contents.mpi);
    std::map<uint32_t, std::vector<uint64_t>> members_by_group;
    for (uint32_t index = 0; index < runs.size(); ++index) {
        const auto& [channel, first, count] = runs[index];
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

// Goes along both sides, and keeps a run only if a reader would pair its first half rightly.
void Pairing::decide(const Key& key, std::array<std::vector<Run>, 2>& sides) {
    struct Cursor {
        size_t run = 0;
        uint64_t used = 0;
    };
    std::array<Cursor, 2> at;
    auto next_half = [&](size_t side) { return sides[side][at[side].run].first + at[side].used; };
    auto drop = [&](size_t side) { unpaired_.emplace(key.ranks[side], sides[side][at[side].run++].index); };
    auto has_more = [&](size_t side) { return at[side].run < sides[side].size(); };

    // A rank that never paused has written every half, and none of them can be moved.
    for (size_t side : {0, 1}) {
        if (!paused_ranks_.contains(key.ranks[side])) sides[side] = {{0, UINT64_MAX, UINT32_MAX}};
    }
    while (has_more(0) && has_more(1)) {
        if (next_half(0) != next_half(1)) {
            const size_t behind = next_half(0) < next_half(1) ? 0 : 1;
            // The rest of a run that is partly paired stays, so nothing on the other side may follow.
            drop(at[behind].used == 0 && sides[behind][at[behind].run].end != UINT64_MAX ? behind
                                                                                         : 1 - behind);
            continue;
        }
        const uint64_t common = std::min(sides[0][at[0].run].end, sides[1][at[1].run].end) - next_half(0);
        for (size_t side : {0, 1}) {
            at[side].used += common;
            if (next_half(side) == sides[side][at[side].run].end) at[side] = {at[side].run + 1, 0};
        }
    }
}

}  // namespace rankscope::otf2
