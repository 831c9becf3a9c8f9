#include "preload/counters/admission.hpp"

#include <cstring>
#include <optional>

#include "config/system/kernel_files.hpp"
#include "preload/counters/switch_log.hpp"

namespace rankscope::counters {
namespace {

std::optional<Refusal> try_to_open(Encoding encoding) {
    try {
        encoding.attr.disabled = 1;
        std::optional<Descriptor> leader;
        if (encoding.needs_slots) leader.emplace(slots_for(encoding).attr);
        const Descriptor trial(encoding.attr, leader ? &*leader : nullptr, encoding.cpu);
        return std::nullopt;
    } catch (const Refusal& refusal) {
        return refusal;
    }
}

struct Obstacle {
    Refusal refusal;
    Encoding encoding;
};

std::optional<Obstacle> first_obstacle(const Event& event) {
    for (const Term& term : event.terms) {
        for (const Encoding& encoding : term.encodings) {
            if (const auto refusal = try_to_open(encoding)) return Obstacle{*refusal, encoding};
        }
    }
    return std::nullopt;
}

bool is_forbidden(const Refusal& refusal) {
    return refusal.error == EACCES || refusal.error == EPERM;
}

bool anything_opens() {
    Encoding harmless;
    harmless.attr.type = PERF_TYPE_SOFTWARE;
    harmless.attr.exclude_kernel = 1;
    return !try_to_open(harmless);
}

std::string why_forbidden(const Refusal& refusal, const Encoding& encoding) {
    const std::string setting = kernel_setting("/proc/sys/kernel/perf_event_paranoid");
    const int paranoid = std::atoi(setting.c_str());
    const auto needs = [&](const std::string& what, const char* level) {
        return "kernel.perf_event_paranoid is " + setting + ", and " + what + " needs " + level +
               " or less; an administrator can set that with sysctl";
    };
    if (!anything_opens()) {
        if (paranoid > 2 && refusal.error == EACCES) return needs("any counting", "2");
        if (kernel_setting("/proc/self/status", "Seccomp:") == "2") {
            return "a seccomp filter forbids perf_event_open; allow it in the container's profile";
        }
        if (setting.empty()) return "this kernel has no perf events; it needs CONFIG_PERF_EVENTS";
    } else if (encoding.cpu >= 0 && paranoid > 0) {
        return needs("counting a whole socket", "0");
    } else if (encoding.attr.exclude_kernel == 0 && paranoid > 1) {
        return needs("counting in the kernel", "1");
    }
    return "a security policy such as SELinux forbids it; ask an administrator to allow perf events";
}

}  // namespace

void admit(Event& event, const Pmus& pmus, Use use) {
    if (!event.available()) return;
    // Some PMUs count, but cannot interrupt. The companion chooses the real period.
    if (use == Use::sampling)
        for_each_encoding(event, [](Encoding& own) { own.attr.sample_period = 1'000'000; });
    const bool in_switch_log = event.counts_time() || event.is_software(PERF_COUNT_SW_CONTEXT_SWITCHES);
    if (use == Use::counting && in_switch_log && !try_to_open({SwitchLog::attr(), ""})) {
        event.reading = Reading::switch_log;
        return;
    }
    if (event.counts_faults()) event.reading = Reading::fault_ring;

    std::optional<Obstacle> obstacle = first_obstacle(event);
    if (obstacle && is_forbidden(obstacle->refusal) && !event.levels_named && !event.happens_in_kernel() &&
        !event.node_wide()) {
        Event narrowed = event;
        for_each_encoding(narrowed, [](Encoding& own) { own.attr.exclude_kernel = own.attr.exclude_hv = 1; });
        if (!event.counts_time()) narrowed.add_caveat("user level only, as perf_event_paranoid demands");
        const std::optional<Obstacle> remaining = first_obstacle(narrowed);
        if (!remaining) event = narrowed;
        // A PMU that cannot leave the kernel out says EINVAL, and then the permission is the true cause.
        if (!remaining || remaining->refusal.error != EINVAL) obstacle = remaining;
    }
    if (!obstacle) return;
    const bool lacks_pmu = obstacle->encoding.on_core_pmu && !pmus.has_core();
    event.unavailable_because = lacks_pmu ? no_pmu : explain(obstacle->refusal, obstacle->encoding);
}

std::string explain(const Refusal& refusal, const Encoding& encoding) {
    if (refusal.step == Refusal::Step::map) {
        return "too little locked memory is left for perf's pages; raise `ulimit -l`";
    }
    switch (refusal.error) {
        case EMFILE:
            return "counters may take only a quarter of the file descriptors; raise `ulimit -n`";
        case EACCES:
        case EPERM:
        case ENOSYS:
            return why_forbidden(refusal, encoding);
        case EBUSY:
            return "another program holds the PMU for itself; end it";
        case ENOENT:
        case ENODEV:
        case EOPNOTSUPP:
        case EINVAL: {
            Encoding unqualified = encoding;
            if (std::exchange(unqualified.attr.sample_period, 0) != 0 && !try_to_open(unqualified))
                return "the PMU '" + encoding.pmu + "' can count it, but takes no samples";
            unqualified.attr.exclude_user = unqualified.attr.exclude_kernel = unqualified.attr.exclude_hv = 0;
            if (!try_to_open(unqualified)) {
                return "the PMU '" + encoding.pmu +
                       "' cannot tell privilege levels apart; drop the qualifier";
            }
            return "the kernel has no such event on the PMU '" + encoding.pmu +
                   "'; `rankscope events list` shows those it has";
        }
        default:
            return std::string("perf_event_open failed: ") + std::strerror(refusal.error);
    }
}

}  // namespace rankscope::counters
