#include "writers/otf2/events/folded_polls.hpp"

namespace rankscope::otf2 {

void FoldedPollEvents::operator()(const journal::FoldedPolls& record) {
    if (record.begins_stretch) end_stretch();
    spin_ = {record.site, spin_ ? spin_->since : record.time.ticks, record.last_return.value};
    sites_.push_back({record, {}});
}

void FoldedPollEvents::operator()(const journal::FoldedCounter& record) {
    timeline_.metrics().change({record.member, static_cast<int64_t>(record.outside.value)});
    const journal::CounterChange inside{record.member, static_cast<int64_t>(record.inside.value)};
    for (Site& site : sites_) {
        if (site.polls.site == record.site) return site.changes_inside.push_back(inside);
    }
    timeline_.metrics().change(inside);
}

std::optional<FoldedPollEvents::Spin> FoldedPollEvents::spinning_at_the_end() const {
    // It has stopped if it has since been silent for longer than it polled.
    if (!spin_ || (part_.end > spin_->until && part_.end - spin_->until > spin_->until - spin_->since))
        return std::nullopt;
    return spin_;
}

void FoldedPollEvents::write_stretch() {
    uint64_t end = 0;
    uint64_t remaining = 0;
    for (const Site& site : sites_) {
        end = std::max(end, site.polls.last_return.value);
        remaining += site.polls.ticks_inside.value;
    }
    end = std::min(end, part_.end);
    for (const Site& site : std::exchange(sites_, {})) {
        timeline_.add_attribute(folded_calls_attribute, site.polls.calls.value);
        timeline_.enter(end - std::min(remaining, end), site.polls.site);
        for (const journal::CounterChange& change : site.changes_inside) timeline_.metrics().change(change);
        remaining -= site.polls.ticks_inside.value;
        timeline_.close(end - std::min(remaining, end));
    }
}

}  // namespace rankscope::otf2
