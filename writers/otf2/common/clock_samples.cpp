#include "writers/otf2/common/clock_samples.hpp"

#include <otf2/OTF2_Events.h>
#include <xxhash.h>

#include "writers/otf2/common/membership.hpp"

namespace rankscope::otf2 {
namespace {

uint64_t hash(uint64_t first, uint64_t second) {
    return XXH3_64bits_withSeed(&first, sizeof first, second);
}

// No rank can leave these before all have entered.
bool synchronises(const journal::Collective& collective) {
    switch (collective.operation) {
        case OTF2_COLLECTIVE_OP_BARRIER:
            return true;
        case OTF2_COLLECTIVE_OP_ALLREDUCE:
        case OTF2_COLLECTIVE_OP_ALLGATHER:
        case OTF2_COLLECTIVE_OP_ALLTOALL:
            return collective.received > 0;
        default:
            return false;
    }
}

}  // namespace

ClockSampler::ClockSampler(const journal::Contents& contents)
    : contents_(contents),
      enabled_(!contents.process.all_on_this_host),
      // The sealer holds the samples of all ranks at once.
      capacity_(std::clamp<size_t>((size_t{1} << 19) / contents.ranks(), 128, 65536)) {
    if (enabled_) communicator_keys_ = communicator_keys(contents.mpi);
}

void ClockSampler::turn_to_next_location() {
    ++location_;
}

// Once k messages from a rank have been received, k have been sent, whatever their tags and communicators.
// So the k-th send precedes the k-th receive even if they are different messages.
void ClockSampler::add_message(uint32_t communicator, uint32_t peer, uint64_t time, bool is_receive) {
    const journal::MpiContents& mpi = contents_.mpi;
    const uint32_t own = contents_.rank();
    const uint32_t other =
        world_rank(mpi.groups[mpi.communicators[communicator].peer_group()], peer).value_or(own);
    if (other != own) add(is_receive ? hash(other, own) : hash(own, other), {{0, time, is_receive}});
}

void ClockSampler::add_collective(const journal::Collective& collective, uint64_t begin, uint64_t end) {
    if (synchronises(collective) && contents_.mpi.communicators[collective.communicator].remote_group == 0) {
        add(communicator_keys_[collective.communicator], {{0, begin, false}, {0, end, true}});
    }
}

void ClockSampler::init(uint64_t begin, uint64_t end) {
    if (enabled_)
        samples_.insert(samples_.end(), {{init_sample_key, begin, false}, {init_sample_key, end, true}});
}

void ClockSampler::add(uint64_t channel_key, std::initializer_list<ClockSample> samples) {
    Channel& channel = channels_[channel_key];
    if (channel.location != location_) {
        // Locations come one after another, so the order across them is not known. Each may number its own
        // receives, since leaving some out only loosens the bound.
        if (channel.count > 0 && !samples.begin()->after) threads_share_a_channel_ = true;
        channel = {0, {}, location_};
    }
    const uint64_t key = hash(channel_key, ++channel.count) | 1;
    channel.latest = samples;
    for (ClockSample& sample : channel.latest) sample.key = key;
    if (key > largest_key_) return;

    samples_.insert(samples_.end(), channel.latest.begin(), channel.latest.end());
    while (samples_.size() > capacity_) {
        largest_key_ /= 2;
        std::erase_if(samples_, [&](const ClockSample& sample) { return sample.key > largest_key_; });
    }
}

std::vector<ClockSample> ClockSampler::finish() {
    for (const auto& [key, channel] : channels_) {
        if (samples_.size() < 2 * capacity_)
            samples_.insert(samples_.end(), channel.latest.begin(), channel.latest.end());
    }
    if (threads_share_a_channel_) {
        std::erase_if(samples_, [](const ClockSample& sample) { return sample.key != init_sample_key; });
    }
    return std::move(samples_);
}

}  // namespace rankscope::otf2
