#include "preload/runtime/placement.hpp"

#include <fmt/format.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <optional>

#include "config/system/cpus.hpp"
#include "config/system/kernel_files.hpp"
#include "config/text/text.hpp"

namespace rankscope {
namespace {

pid_t own_thread() {
    return static_cast<pid_t>(syscall(SYS_gettid));
}

void note_numa_node(Location& location) {
    unsigned cpu = 0;
    unsigned node = 0;
    if (syscall(SYS_getcpu, &cpu, &node, nullptr) == 0 && node < 64) {
        location.stream.header().usage.numa_nodes |= uint64_t{1} << node;
    }
}

// Nothing if the thread has gone, or the kernel keeps no such figures.
std::optional<journal::Usage> read_usage(pid_t thread) {
    const auto words = split(kernel_setting(fmt::format("/proc/self/task/{}/schedstat", thread)), ' ');
    if (words.size() < 2) return std::nullopt;
    // The file's time on a CPU is as old as the last tick, which on a nohz_full core may be a second. The
    // thread's clock is current. Its id is made as by pthread_getcpuclockid, which needs a live pthread_t.
    const auto clock = static_cast<clockid_t>(~static_cast<uint32_t>(thread) << 3 | 6);
    timespec on_cpu{};
    if (clock_gettime(clock, &on_cpu) != 0) return std::nullopt;
    return journal::Usage{Clock::nanoseconds(CLOCK_MONOTONIC),
                          static_cast<uint64_t>(on_cpu.tv_sec * 1'000'000'000 + on_cpu.tv_nsec),
                          std::stoull(words[1]), 0};
}

}  // namespace

void Placement::bind(Location& location) {
    const std::lock_guard lock(mutex_);
    bound_.resize(std::max<size_t>(bound_.size(), location.id + 1));
    BoundThread& bound = bound_[location.id];
    if (bound.location != nullptr) update(bound);
    bound.location = &location;
    bound.thread = own_thread();
    bound.last = read_usage(bound.thread).value_or(journal::Usage{});
    companion_ns_since(bound.companion_ns);
    note_numa_node(location);
}

uint64_t Placement::companion_ns_since(uint64_t& last) const {
    const uint64_t now = journal_.companion_cpu_ns();
    return now - std::min(now, std::exchange(last, now));
}

void Placement::update_own(Location& location) {
    const std::lock_guard lock(mutex_);
    BoundThread& bound = bound_[location.id];
    if (bound.thread != own_thread()) return;
    update(bound);
    note_numa_node(location);
    if (location.id == 0) update_peak_memory();
}

void Placement::start_afresh(Location& location) {
    const std::lock_guard lock(mutex_);
    load_ = {};
    companion_ns_since(companion_ns_at_start_);
    update_all();
    note_numa_node(location);
    for (const BoundThread& bound : bound_) {
        if (bound.location == nullptr) continue;
        journal::Usage& usage = bound.location->stream.header().usage;
        usage = {0, 0, 0, usage.numa_nodes};
    }
}

void Placement::finish() {
    const std::lock_guard lock(mutex_);
    update_all();
    if (std::exchange(finished_, true)) return;
    std::set<uint32_t> cpus;
    for (const BoundThread& bound : bound_) cpus.insert(bound.cpus.begin(), bound.cpus.end());
    if (const auto load = load_.read(cpus, companion_ns_since(companion_ns_at_start_)))
        journal_.define(*load);
}

void Placement::update_all() {
    for (BoundThread& bound : bound_) {
        if (bound.location != nullptr) update(bound);
    }
    update_peak_memory();
}

void Placement::update(BoundThread& bound) {
    Location& location = *bound.location;
    const std::optional<journal::Usage> now = read_usage(bound.thread);
    if (!now || now->on_cpu_ns < bound.last.on_cpu_ns) return;
    const uint64_t companion_ns = companion_ns_since(bound.companion_ns);
    if (!finished_) {
        journal::Usage& total = location.stream.header().usage;
        total.observed_ns += now->observed_ns - bound.last.observed_ns;
        total.on_cpu_ns += now->on_cpu_ns - bound.last.on_cpu_ns;
        // Making way for the companion is no sign of contention.
        const uint64_t waited = now->waiting_for_cpu_ns - bound.last.waiting_for_cpu_ns;
        total.waiting_for_cpu_ns += waited - std::min(waited, companion_ns);
    }
    bound.last = *now;

    // Programs often pin their threads after they have started.
    if (std::vector<uint32_t> cpus = allowed_cpus(bound.thread); !cpus.empty() && cpus != bound.cpus) {
        bound.cpus = cpus;
        journal_.define(journal::LocationDefinition{location.id, location.place, std::move(cpus)});
    }
}

// The peak that getrusage gives includes the launcher's, from before the exec.
void Placement::update_peak_memory() {
    const std::string kibibytes = kernel_setting("/proc/self/status", "VmHWM");
    if (!kibibytes.empty()) journal_.record_peak_memory(std::stoull(kibibytes) * 1024);
}

}  // namespace rankscope
