#include "writers/otf2/seal/totals_writer.hpp"

#include "writers/otf2/common/membership.hpp"
#include "writers/otf2/convert/part_totals.hpp"
#include "writers/otf2/seal/sample_translation.hpp"

namespace rankscope::otf2 {
using totals::none;
using totals::SegmentKey;
namespace {

// Turns one location's sums into its entry in the file.
class Translation {
public:
    Translation(const Part& part, uint32_t thread, const CallPaths::Mappings& sites, const Clocks& clocks)
        : part_(part), thread_(thread), sums_(part.locations[thread].sums), sites_(sites), clocks_(clocks) {}

    totals::Location run(CallPaths& call_paths, SampleTranslation& samples, const Mapping& files) {
        location_.id = part_.location(thread_);
        location_.has_totals = part_.has_totals;
        location_.sample_period_ns = part_.contents.process.sample_period_ns;
        location_.lost_samples = sums_.lost_samples;
        if (part_.has_totals) {
            add_times();
            add_calls();
            list_counters();
            for (const totals::SegmentSums& sums : sums_.segments) add_segment(sums);
            add_closing_barriers();
            add_traffic();
            add_files(files);
        }
        add_samples_of_format_1(call_paths);
        location_.samples = samples.translate(part_.locations[thread_],
                                              [&](const SegmentKey& key) { return segment_index(key); });
        return std::move(location_);
    }

    bool lacks_barriers() const { return lacks_barriers_; }

private:
    uint64_t duration(uint64_t ticks) const { return clocks_.common_duration(part_, ticks); }

    uint32_t call(uint32_t site) {
        if (site >= sites_.regions.size() || sites_.regions[site] == OTF2_UNDEFINED_REGION) return none;
        const auto [entry, added] = calls_.try_emplace(site, location_.calls.size());
        if (added) location_.calls.push_back({sites_.regions[site], sites_.contexts[site], {}});
        return entry->second;
    }

    totals::Point point(totals::Point own) {
        const uint32_t index = own == none ? none : call(totals::call_at(own));
        if (index == none) return none;
        return totals::is_leave(own) ? totals::leave_point(index) : totals::enter_point(index);
    }

    uint32_t segment_index(SegmentKey key) {
        // Only the thread that started MPI can tell.
        key = {point(key.from),
               point(key.to),
               call(key.inside),
               key.kind,
               key.outside_focus && sums_.init_end != 0,
               call(key.phase)};
        const auto [entry, added] = segments_.try_emplace(key, location_.segments.size());
        if (added)
            location_.segments.push_back({key, 0, 0, std::vector<double>(location_.counters.size()), {}});
        return entry->second;
    }

    totals::Segment& segment(const SegmentKey& key) {
        const uint32_t index = segment_index(key);
        return location_.segments[index];
    }

    void add_times() {
        auto time = [&](uint64_t ticks) { return ticks != 0 ? clocks_.common_ticks(part_, ticks) : 0; };
        location_.first = time(sums_.first);
        location_.last = time(sums_.now);
        location_.init_end = time(sums_.init_end);
        location_.finalize_begin = time(sums_.finalize_begin);
    }

    void add_calls() {
        for (uint32_t site = 0; site < sums_.sites.size(); ++site) {
            if (sums_.sites[site].calls == 0 || call(site) == none) continue;
            totals::CallSums& sums = location_.calls[call(site)].sums = sums_.sites[site];
            sums.ticks = duration(sums.ticks);
            for (uint64_t& time : sums.times) time = clocks_.common_ticks(part_, time);
        }
    }

    void list_counters() {
        for (const totals::SegmentSums& sums : sums_.segments) {
            for_each_counter(part_, sums, [&](uint32_t counter, double) {
                if (!columns_.try_emplace(counter, location_.counters.size()).second) return;
                location_.counters.push_back(part_.contents.counters[counter].member_name());
            });
        }
    }

    void add_segment(const totals::SegmentSums& sums) {
        totals::Segment& entry = segment(sums.key.segment);
        entry.count += sums.count;
        entry.ticks += duration(sums.ticks);
        for_each_counter(part_, sums, [&](uint32_t counter, double count) {
            entry.counters[columns_[counter]] += count * part_.contents.counters[counter].scale;
        });
    }

    // Moves the last wait of each team from the worker's idle time to its closing barrier.
    void add_closing_barriers() {
        const journal::TeamPlace& place = part_.contents.locations[thread_].place;
        if (place.master >= part_.locations.size()) return;
        std::map<std::array<uint32_t, 3>, const totals::TeamSums*> joined;
        for (const totals::TeamSums& team : part_.locations[place.master].sums.teams) {
            if (team.key.level == place.level) joined[{team.key.site, team.key.size, team.key.phase}] = &team;
        }
        for (const totals::TeamSums& team : sums_.teams) {
            const uint32_t site = team.key.site;
            if (team.key.level != none || call(site) == none || call(site + 1) == none) continue;
            const totals::TeamSums* found = joined[{site, team.key.size, team.key.phase}];
            const totals::TeamSums masters = found != nullptr ? *found : totals::TeamSums{team.key};
            const uint64_t unjoined = team.count - masters.count;  // 1 if the run was cut short in it
            const uint64_t own_ticks = masters.sum_of_times + unjoined * sums_.now - team.sum_of_times;
            if (unjoined > 1 || own_ticks > sums_.now - sums_.first) {
                lacks_barriers_ = true;  // records were lost
                continue;
            }

            uint64_t& idle = segment({none, none, none, SegmentKey::idle, false}).ticks;
            const uint64_t ticks = std::min(duration(own_ticks), idle);
            idle -= ticks;
            totals::Segment& barrier = segment({totals::enter_point(site + 1), totals::leave_point(site + 1),
                                                site + 1, SegmentKey::in_team, false, team.key.phase});
            barrier.count += team.count;
            barrier.ticks += ticks;
            for (uint32_t region : {site, site + 1}) location_.calls[call(region)].sums.ticks += ticks;
        }
    }

    void add_traffic() {
        std::map<std::pair<uint32_t, uint32_t>, totals::Amount> by_receiver;
        const auto& groups = part_.contents.mpi.groups;
        for (const auto& [key, amount] : sums_.peers) {
            const auto receiver =
                key.group < groups.size() ? world_rank(groups[key.group], key.peer) : std::nullopt;
            if (!receiver || *receiver >= part_.contents.ranks() || call(key.site) == none) continue;
            by_receiver[{call(key.site), *receiver}] += amount;
        }
        for (const auto& [key, amount] : by_receiver)
            location_.traffic.push_back({key.first, key.second, amount});
        location_.sizes = sums_.sizes;
    }

    void add_files(const Mapping& files) {
        for (auto [key, amount] : sums_.files) {
            const size_t handle = size_t{key.handle} + (key.is_of_mpi ? 0 : part_.first_io_handle());
            if (handle >= files.size() || files[handle] == OTF2_UNDEFINED_UINT32 || call(key.site) == none)
                continue;
            amount.ticks = duration(amount.ticks);
            location_.files.push_back({call(key.site), static_cast<uint32_t>(files[handle]), amount});
        }
    }

    void add_samples_of_format_1(CallPaths& call_paths) {
        std::map<std::pair<uint32_t, uint32_t>, uint64_t> by_context;
        for (const auto& [key, count] : sums_.samples) {
            const bool is_own_code = key.address != journal::Sample::in_a_runtime;
            by_context[{key.segment, is_own_code ? call_paths.sampled_context(key.address) : none}] += count;
        }
        for (const auto& [key, count] : by_context) {
            if (key.first < sums_.segments.size())
                segment(sums_.segments[key.first].key.segment).samples.push_back({key.second, count});
        }
    }

    const Part& part_;
    uint32_t thread_;
    const totals::State& sums_;
    const CallPaths::Mappings& sites_;
    const Clocks& clocks_;
    totals::Location location_;
    std::map<uint32_t, uint32_t> calls_;
    std::map<uint32_t, size_t> columns_;
    std::map<SegmentKey, size_t> segments_;
    bool lacks_barriers_ = false;
};

}  // namespace

void TotalsWriter::add(const Part& part, const CallPaths::Mappings& sites, const Mapping& files) {
    SampleTranslation samples(part, call_paths_, sites, clocks_);
    for (uint32_t thread = 0; thread < part.locations.size(); ++thread) {
        Translation translation(part, thread, sites, clocks_);
        file_.add(translation.run(call_paths_, samples, files));
        lacks_barriers_ = lacks_barriers_ || translation.lacks_barriers();
    }
}

}  // namespace rankscope::otf2
