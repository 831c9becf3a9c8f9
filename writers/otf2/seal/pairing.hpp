#pragma once

#include <map>
#include <set>

#include "writers/otf2/common/channel_log.hpp"

namespace rankscope::otf2 {

// Decides which of the processes' message ranges a reader would pair rightly.
class Pairing {
public:
    void add(const journal::Contents& contents, const std::vector<MessageRange>& ranges);
    void decide();
    bool is_paired(uint32_t rank, size_t range) const { return !unpaired_.contains({rank, range}); }

private:
    struct Range {
        uint64_t first;
        uint64_t end;
        uint32_t index;
    };
    struct Key {
        uint64_t communicator;
        uint32_t ranks[2];  // the sender's and the receiver's
        int32_t tag;
        bool operator<(const Key& other) const {
            return std::tie(communicator, ranks[0], ranks[1], tag) <
                   std::tie(other.communicator, other.ranks[0], other.ranks[1], other.tag);
        }
    };

    void decide(const Key& key, std::array<std::vector<Range>, 2>& sides);

    std::map<Key, std::array<std::vector<Range>, 2>> channels_;
    std::set<uint32_t> paused_ranks_;
    std::set<std::pair<uint32_t, size_t>> unpaired_;
};

}  // namespace rankscope::otf2
