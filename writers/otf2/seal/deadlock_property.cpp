#include "writers/otf2/seal/deadlock_property.hpp"

#include <nlohmann/json.hpp>

#include "writers/otf2/common/labels.hpp"
#include "writers/otf2/common/library.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::otf2 {

void DeadlockProperty::add(const Part& part, const Mapping& contexts, const Clocks& clocks) {
    // The archive's ticks are those of its first part.
    if (ticks_per_second_ == 0)
        ticks_per_second_ =
            1e9 * journal::ticks_per_ns(part.contents.first_reading, part.contents.last_reading);
    waits_.add(part, [&](uint64_t ticks) {
        return static_cast<double>(clocks.common_ticks(part, ticks)) / ticks_per_second_;
    });
    if (!part.cut_short) return;
    for (const LocationSummary& location : part.locations) {
        const uint32_t site = location.last_state.site;
        contexts_.push_back(site < contexts.size() ? contexts[site] : OTF2_UNDEFINED_CALLING_CONTEXT);
    }
}

void DeadlockProperty::write(OTF2_Archive* archive) const {
    const std::optional<WaitGraph::Deadlock> deadlock = waits_.deadlock_at(waits_.first_death());
    if (!deadlock) return;
    // The anchor file has little room, and a cycle may go through every rank.
    constexpr size_t most_steps = 64;
    nlohmann::json json = {{"certain", deadlock->is_certain},
                           {"seconds", deadlock->seconds},
                           {"ranks", deadlock->steps.size()},
                           {"other_ranks", deadlock->others.size()}};
    if (deadlock->finalized) json["finalized"] = *deadlock->finalized;
    for (size_t index = 0; index < std::min(deadlock->steps.size(), most_steps); ++index) {
        const WaitGraph::Step& step = deadlock->steps[index];
        json["steps"].push_back(
            {{"rank", step.rank}, {"call", step.call}, {"calling_context", contexts_[step.waiter]}});
    }
    check(OTF2_Archive_SetProperty(archive, names::deadlock, as_text(json).c_str(), true));
}

}  // namespace rankscope::otf2
