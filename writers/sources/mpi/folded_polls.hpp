#pragma once

#include "writers/otf2/events/location_writer.hpp"
#include "writers/totals/samples.hpp"

namespace rankscope::otf2 {

// Writes each batch of failed polls as one call for each site.
class FoldedPollEvents {
public:
    FoldedPollEvents(LocationWriter& writer, const Part& part) : writer_(writer), part_(part) {}

    template <typename Record>
    static constexpr bool continues_run =
        journal::OneOf<Record, journal::FoldedPolls, journal::FoldedCounter, journal::Sample,
                       journal::SamplesLost, journal::TracerWork, journal::CounterChange>;

    void take(const journal::FoldedPolls& record);
    void take(const journal::FoldedCounter& record);
    void take(const journal::Sample& record) {
        if (!spin_) return;
        ++(record.address == journal::Sample::in_a_runtime ? spin_->samples_in_mpi : spin_->samples_outside);
    }
    void take(const journal::CounterChange& record) {
        end_batch();
        writer_.metrics().change(record);
    }

    void end_run() {
        end_batch();
        spin_.reset();
    }

    struct Spin {
        uint32_t site;
        uint64_t since;
        uint64_t until;
        uint64_t samples_in_mpi = 0;  // these two count the records of format 1
        uint64_t samples_outside = 0;
    };
    // If the location was still polling when its process stopped, and did little else.
    std::optional<Spin> spinning_at_the_end(std::span<const totals::TakenSample> samples) const;

    void end_batch() {
        if (!sites_.empty()) [[unlikely]]
            write_batch();
    }

private:
    struct Site : journal::FoldedPolls {
        std::vector<journal::CounterChange> changes_inside;
    };

    void write_batch();

    LocationWriter& writer_;
    const Part& part_;
    std::vector<Site> sites_;
    std::optional<Spin> spin_;
};

}  // namespace rankscope::otf2
