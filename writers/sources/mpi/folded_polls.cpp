#include "writers/sources/mpi/folded_polls.hpp"

#include "writers/otf2/events/folded_calls.hpp"

namespace rankscope::otf2 {

void FoldedPollEvents::take(const journal::FoldedPolls& record) {
    if (record.begins_batch) end_batch();
    if (!spin_) spin_ = {record.site, record.time.ticks, 0};
    spin_->site = record.site;
    spin_->until = record.last_return.value;
    sites_.push_back({record, {}});
}

void FoldedPollEvents::take(const journal::FoldedCounter& record) {
    writer_.metrics().change({record.member, static_cast<int64_t>(record.outside.value)});
    const journal::CounterChange inside{record.member, static_cast<int64_t>(record.inside.value)};
    for (Site& site : sites_) {
        if (site.site == record.site) return site.changes_inside.push_back(inside);
    }
    writer_.metrics().change(inside);
}

std::optional<FoldedPollEvents::Spin> FoldedPollEvents::spinning_at_the_end(
    std::span<const totals::TakenSample> samples) const {
    if (!spin_) return std::nullopt;
    // It has stopped if it has since been silent for longer than it polled, and than dying takes.
    const journal::Contents& contents = part_.contents;
    const double ticks_per_ns = journal::ticks_per_ns(contents.first_reading, contents.last_reading);
    const uint64_t silence = part_.end - std::min(part_.end, spin_->until);
    if (silence > std::max(spin_->until - spin_->since, static_cast<uint64_t>(250e6 * ticks_per_ns)))
        return std::nullopt;
    // A program that computes, and polls now and then to let MPI progress, is not waiting.
    const uint64_t period_ns = contents.process.sample_period_ns;
    uint64_t in_mpi_ns = spin_->samples_in_mpi * period_ns;
    uint64_t outside_ns = spin_->samples_outside * period_ns;
    for (const totals::TakenSample& sample : samples) {
        if (sample.time.ticks < spin_->since || sample.other_thread != 0 ||
            sample.state != totals::CpuState::user || (sample.flags & totals::of_event) != 0)
            continue;
        ((sample.flags & totals::in_runtime) != 0 ? in_mpi_ns : outside_ns) +=
            uint64_t{1000} * sample.microseconds;
    }
    const bool mostly_sleeps = 20 * static_cast<double>(outside_ns) * ticks_per_ns <
                               static_cast<double>(spin_->until - spin_->since);
    if (!mostly_sleeps && outside_ns > 10 * in_mpi_ns) return std::nullopt;
    return spin_;
}

void FoldedPollEvents::write_batch() {
    auto change_counters = [&](const Site& site, uint64_t) {
        for (const journal::CounterChange& change : site.changes_inside) writer_.metrics().change(change);
    };
    write_folded_calls(writer_, part_, std::exchange(sites_, {}), walk::Boundary::read, change_counters);
}

}  // namespace rankscope::otf2
