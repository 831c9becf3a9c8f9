#include "preload/counters/refusal.hpp"

#include <cstring>

#include "preload/counters/text.hpp"

namespace rankscope::counters {

std::string explain(const Refusal& refusal, const perf_event_attr& attr) {
    if (refusal.step == Refusal::Step::map) return "too little locked memory; raise `ulimit -l`";
    switch (refusal.error) {
        case EMFILE:
            return "counters may take a quarter of the file descriptors; raise `ulimit -n`";
        case EACCES:
        case EPERM:
            return "not permitted, with kernel.perf_event_paranoid at " +
                   kernel_setting("/proc/sys/kernel/perf_event_paranoid");
        case ENOENT:
            if (attr.type != PERF_TYPE_SOFTWARE) return "this machine has no PMU that counts it";
            [[fallthrough]];
        default:
            return std::string("perf_event_open: ") + std::strerror(refusal.error);
    }
}

}  // namespace rankscope::counters
