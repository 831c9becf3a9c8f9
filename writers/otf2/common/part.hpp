#pragma once

// What a converted process hands to the sealer, beside its event files.
//
// The events use the process's own numbers, which the sealer maps to the archive's:
//   region, calling context   the site's id
//   communicator              the MPI communicator's id; then the teams, from `first_team()`
//                             or a message range's index, from `MessageRange::first_id`
//   window, file, file handle the resource's id; then POSIX's and stdio's, from `first_io_handle()`
//   group                     the group's id
//   metric                    the index in the MetricSummary
//   string                    the index in the command line

#include <otf2/otf2.h>

#include "writers/journal/journal_reader.hpp"
#include "writers/otf2/common/channel_log.hpp"
#include "writers/otf2/common/clock_samples.hpp"
#include "writers/otf2/common/labels.hpp"
#include "writers/otf2/common/last_state.hpp"
#include "writers/totals/state.hpp"

namespace rankscope::otf2 {

// These have the same numbers in all archives.
enum Attribute : OTF2_AttributeRef {
    call_path_attribute,
    folded_calls_attribute,
    bytes_sent_attribute,
    bytes_received_attribute,
    offset_attribute,
    not_read_attribute,
    process_id_attribute,
    collective_number_attribute,
    phase_attribute,
    communicator_attribute,
    sources_attribute,
    destinations_attribute,
    attribute_count
};

// It is defined with the first file, and so before those of POSIX and stdio.
inline constexpr OTF2_IoParadigmRef mpi_io_paradigm = 0;

// The location without events that stands in for a rank that left nothing. It has an id of its own, so that
// its files cannot overwrite the real ones when directories from several hosts are copied together.
inline OTF2_LocationRef absent_location(uint32_t rank) {
    return uint64_t{INT32_MAX} << 32 | rank;
}

struct LocationSummary {
    uint64_t events = 0;
    LastState last_state;  // if it was cut short
    journal::Usage usage = {};
    totals::State sums;
    auto fields() { return std::tie(events, last_state, usage, sums); }

    std::string samples;                               // encoded totals::LocationSamples
    std::vector<totals::SegmentKey> sampled_segments;  // that those refer to
    auto fields_since_2() { return std::tie(samples, sampled_segments); }
};

struct TeamSummary {
    std::vector<uint32_t> locations;  // by thread number
    auto fields() { return std::tie(locations); }
};

struct MetricSummary {
    // Counters that stand in one Metric record.
    struct Metric {
        std::vector<uint32_t> counters;
        uint32_t recorder;  // the location that counts them, if they are the node's or a socket's
        auto fields() { return std::tie(counters, recorder); }
        bool operator==(const Metric&) const = default;
    };
    struct CounterSums {
        uint64_t starts = 0;
        double total = 0;
        auto fields() { return std::tie(starts, total); }
    };

    std::vector<Metric> metrics;
    uint64_t starts = 0;  // how often a thread began to count
    std::vector<CounterSums> counters;
    auto fields() { return std::tie(metrics, starts, counters); }
};

// A send, a receive or a collective that a process had begun and not ended when it died.
struct OpenRequest {
    uint32_t communicator;
    int32_t peer;  // as in journal::Awaited
    int32_t tag;   // negative for any
    bool is_send;
    uint64_t bytes;
    auto fields() { return std::tie(communicator, peer, tag, is_send, bytes); }
    auto operator<=>(const OpenRequest&) const = default;
};

struct Part {
    journal::Contents contents;
    std::vector<LocationSummary> locations;
    std::vector<TeamSummary> teams;
    std::vector<ClockSample> clock_samples;
    std::vector<MessageRange> message_ranges;
    MetricSummary metrics;
    uint64_t end = 0;
    uint64_t end_of_totals = 0;  // never before the end of the trace
    uint64_t peak_memory = 0;
    bool has_trace = true;
    bool has_totals = false;  // else the sums hold samples only
    bool cut_short = false;
    bool whole = true;  // it was not cut short, and no record was lost
    bool messages_complete = true;
    auto fields() {
        return std::tie(contents, locations, teams, clock_samples, message_ranges, metrics, end,
                        end_of_totals, peak_memory, has_trace, has_totals, cut_short, whole,
                        messages_complete);
    }

    std::string stack_frames;  // the encoded totals::TakenFrames of the samples
    auto fields_since_2() { return std::tie(stack_frames); }

    std::vector<OpenRequest> open_requests;
    // Parts of earlier releases end before these.
    auto later_fields() {
        return std::tie(contents.stamps, contents.untraced, contents.cpu_load, contents.has_heartbeat,
                        open_requests);
    }

    uint32_t first_team() const { return static_cast<uint32_t>(contents.mpi.communicators.size()); }
    uint32_t first_io_handle() const { return static_cast<uint32_t>(contents.mpi.resources.size()); }
    OTF2_LocationRef location(uint32_t id) const {
        return uint64_t{thread_number(contents.locations, id)} << 32 | contents.rank();
    }

    void save(const std::filesystem::path& path) &&;
    static Part load(const std::filesystem::path& path);
    // Nothing if it is missing or damaged.
    static std::optional<Part> try_load(const std::filesystem::path& path);
};

}  // namespace rankscope::otf2
