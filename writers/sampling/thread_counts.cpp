#include "writers/sampling/thread_counts.hpp"

#include <unistd.h>

#include <cmath>

#include "writers/sampling/ring.hpp"

namespace rankscope::sampling {

void ThreadCounts::open(bool hardware, uint64_t missed_ns) {
    for (const CounterRecipe& recipe : recipes_) {
        if (recipe.is_hardware != hardware) continue;
        Event& event = events_.emplace_back(Event{&recipe, {}, missed_ns});
        if (recipe.attr.empty()) continue;
        auto attr = Record{recipe.attr}.at<perf_event_attr>(0);
        attr.disabled = 0;
        attr.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
        try {
            event.file = open_event(attr, thread_);
        } catch (const std::system_error& refusal) {
            if (refusal.code() == std::errc::no_such_process) events_.pop_back();
        }
    }
}

void ThreadCounts::read(SampleLog& log) {
    for (Event& event : events_) {
        struct {
            uint64_t count, enabled_ns, running_ns;
        } value{};
        double total = NAN;
        if (event.recipe->attr.empty()) {
            total = static_cast<double>(switches_);
        } else if (event.file && ::read(event.file.descriptor(), &value, sizeof value) == sizeof value) {
            total = static_cast<double>(value.count);
            if (event.recipe->is_scalable && value.running_ns != 0)
                total *= static_cast<double>(value.enabled_ns + event.missed_ns) /
                         static_cast<double>(value.running_ns);
        }
        if (total == event.logged) continue;
        log.add(totals::OtherCount{event.recipe->counter, (total - event.logged) * event.recipe->weight});
        event.logged = total;
    }
}

}  // namespace rankscope::sampling
