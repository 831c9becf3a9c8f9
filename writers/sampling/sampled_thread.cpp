#include "writers/sampling/sampled_thread.hpp"

#include <fmt/format.h>
#include <sys/epoll.h>
#include <sys/ioctl.h>

#include <bit>

#include "config/environment/ancestors.hpp"
#include "config/system/kernel_files.hpp"
#include "config/system/timed_event.hpp"
#include "config/text/text.hpp"

namespace rankscope::sampling {
namespace {

constexpr size_t kibibyte = 1024;

// A sample takes up all the room that its stack may have. The kernel allows each user 516 KiB of rings per
// CPU before it turns to `ulimit -l`, so a thread gets a larger ring only once it needs one.
struct Level {
    uint32_t stack_bytes;
    size_t ring_bytes;
};
constexpr Level levels[] = {{8 * kibibyte, LockedMemory::sample_ring_bytes},
                            {8 * kibibyte, 128 * kibibyte},
                            {28 * kibibyte, 256 * kibibyte},
                            {60 * kibibyte, 256 * kibibyte}};
constexpr size_t last_level = std::size(levels) - 1;
constexpr size_t most_locked_bytes = 64 * kibibyte * kibibyte;
constexpr uint64_t usual_period_ns = 10'000'000;
constexpr uint64_t recent_ns = 250'000'000;

perf_event_attr news_event() {
    perf_event_attr attr = timed_event();
    attr.task = attr.mmap = attr.mmap2 = attr.watermark = 1;
    attr.wakeup_watermark = 1;
    return attr;
}

std::string thread_file(pid_t process, pid_t thread, const char* name) {
    return kernel_setting(fmt::format("/proc/{}/task/{}/{}", process, thread, name));
}

CpuState present_state(pid_t thread) {
    const std::optional<ProcessStatus> status = ProcessStatus::of(thread);
    return status && status->state == 'R' ? CpuState::user : CpuState::blocked;
}

}  // namespace

SampledProcess::SampledProcess(pid_t id, journal::Control& control, uint64_t period_ns, bool counts_cycles,
                               const python::Interpreter& interpreter)
    : id(id),
      control(control),
      period_ns(period_ns),
      clock(counts_cycles),
      wakeups(epoll_create1(EPOLL_CLOEXEC)),
      python(id, interpreter, log) {}

uint64_t SampledProcess::ticks_at(uint64_t monotonic_ns) const {
    const auto since = static_cast<int64_t>(monotonic_ns - now.monotonic_ns);
    return now.ticks + static_cast<int64_t>(static_cast<double>(since) / clock.ns_per_tick());
}

void SampledProcess::watch(int descriptor, pid_t thread) const {
    epoll_event event{EPOLLIN, {.fd = thread}};
    epoll_ctl(wakeups.descriptor(), EPOLL_CTL_ADD, descriptor, &event);
}

SampledThread::SampledThread(SampledProcess& process, pid_t id, uint64_t period_ns)
    : process_(process),
      id_(id),
      period_ns_(period_ns),
      news_(news_event(), id, LockedMemory::news_ring_bytes),
      clock_(began_ns_, present_state(id), std::bind_front(&SampledThread::take_made_sample, this)) {
    process_.watch(news_.descriptor(), id_);
    try {
        open(0);
    } catch (const std::system_error& refusal) {
        if (refusal.code() != std::errc::permission_denied || !std::exchange(process_.sees_kernel, false))
            throw;
        open(0);
    }
}

SampledThread::~SampledThread() {
    if (other_thread_ != 0) process_.other_threads[other_thread_] = false;
}

void SampledThread::open(size_t level) {
    const auto [stack_bytes, usual_size] = levels[level];
    const size_t size = usual_size * std::bit_floor(std::clamp<uint64_t>(usual_period_ns / process_.period_ns,
                                                                         1, level == 0 ? 4 : 16));
    const LockedMemory& memory = process_.locked_memory;
    const size_t share = memory.pages_of_ring(levels[0].ring_bytes) + memory.spare_for_samples();
    if (level != 0 && (Ring::locked_bytes() + size > most_locked_bytes || memory.pages_of_ring(size) > share))
        return;
    perf_event_attr attr = stack_sampling_event(period_ns_, stack_bytes);
    attr.context_switch = 1;
    attr.exclude_kernel = process_.sees_kernel ? 0 : 1;
    // What lies beyond the largest copy must be read before it changes, and so must Python's frames.
    const bool is_urgent = level == last_level || process_.python.has_interpreter();
    attr.wakeup_watermark = is_urgent ? stack_bytes : size / 2;
    auto ring = std::make_unique<Ring>(attr, id_, size);
    if (ring_) drain(UINT64_MAX);
    ring_ = std::move(ring);
    level_ = level;
    is_watched_ = false;
    if (is_urgent || size / stack_bytes * period_ns_ < usual_pause_ns * 7 / 4) watch_ring();
    clock_.restart(period_ns_, process_.sees_kernel);
}

// Otherwise it lasts until the next drain of all rings.
void SampledThread::watch_ring() {
    if (!std::exchange(is_watched_, true)) process_.watch(ring_->descriptor(), id_);
}

void SampledThread::begin(const std::vector<CounterRecipe>& counters, bool is_new) {
    const uint64_t missed_ns =
        is_new ? std::strtoull(thread_file(process_.id, id_, "schedstat").c_str(), nullptr, 10) : 0;
    clock_.add_cpu_time(missed_ns);
    counts_.emplace(counters, id_);
    counts_->open(false, missed_ns);
}

void SampledThread::read_counts() {
    if (counts_) counts_->read(process_.log);
}

void SampledThread::set_location(std::optional<uint32_t> location) {
    location_ = location;
    counts_.reset();  // it counts for itself
}

void SampledThread::set_period(uint64_t period_ns) {
    if (std::exchange(period_ns_, period_ns) == period_ns) return;
    ioctl(ring_->descriptor(), PERF_EVENT_IOC_PERIOD, &period_ns);
    clock_.restart(period_ns, process_.sees_kernel);
}

void SampledThread::sample_on(const CounterRecipe& term) {
    process_.watch(event_samplers_.emplace_back(term, id_).ring().descriptor(), id_);
}

void SampledThread::drain_events(uint64_t until_ns) {
    // Python's frames are left out, since they can be read only as they are now.
    const auto native_path = [this](const StackSample& sample) {
        StackMemory memory(process_.id, sample.registers[cpu::stack_pointer], sample.stack);
        return process_.log.path_of(process_.unwinder.unwind(sample.registers, memory));
    };
    const auto take = [this](uint64_t time_ns, uint64_t events, CallPath path) {
        path.flags |= totals::of_event;
        log_sample(time_ns, CpuState::user, std::min<uint64_t>(events, UINT32_MAX), path);
    };
    for (EventSampler& sampler : event_samplers_) sampler.drain(until_ns, native_path, take);
}

void SampledThread::add(uint64_t time_ns, CpuState state, uint64_t length_ns, CallPath path) {
    log_sample(time_ns, state, (length_ns + 999) / 1000, path);
}

void SampledThread::log_sample(uint64_t time_ns, CpuState state, uint64_t amount, CallPath path) {
    if (!location_ && other_thread_ == 0) {
        std::vector<bool>& taken = process_.other_threads;
        other_thread_ = std::find(taken.begin(), taken.end(), false) - taken.begin();
        taken.resize(std::max<size_t>(taken.size(), other_thread_ + 1));
        taken[other_thread_] = true;
    }
    const uint64_t ticks = process_.ticks_at(time_ns);
    auto& sampled_in_mpi = process_.control.sampled_in_mpi;
    if (path.is_in_runtime() && location_.value_or(UINT32_MAX) < sampled_in_mpi.size())
        sampled_in_mpi[*location_] = ticks;
    process_.log.add(totals::TakenSample{{ticks},
                                         location_.value_or(process_.control.master),
                                         location_ ? 0 : other_thread_,
                                         path.frame,
                                         static_cast<uint32_t>(amount),
                                         state,
                                         path.flags});
}

void SampledThread::take_sample(uint64_t time_ns, const StackSample& sample) {
    clock_.switch_to(time_ns, CpuState::user);
    last_stack_pointer_ = sample.registers[cpu::stack_pointer];
    process_.code.look_for(sample.registers[cpu::program_counter]);
    StackMemory memory(process_.id, last_stack_pointer_, sample.stack);
    const Stack stack = process_.unwinder.unwind(sample.registers, memory);
    last_path_ = path_of(stack);
    last_sampled_ns_ = time_ns;
    const uint64_t length_ns = clock_.take_cpu_time();
    add(time_ns, sample.in_kernel ? CpuState::kernel : CpuState::user, length_ns, last_path_);
    // A thread that is about to get a location needs the PMU for itself.
    if (counts_ && !last_path_.is_in_runtime() && !std::exchange(counts_hardware_, true))
        counts_->open(true, cpu_ns_ + length_ns);
    cpu_ns_ += length_ns;
    ++samples_;
    ++recent_samples_;
    deepest_stacks_[1] = std::max(deepest_stacks_[1], std::min(deepest_stacks_[0], stack.bytes));
    deepest_stacks_[0] = std::max(deepest_stacks_[0], stack.bytes);
}

void SampledThread::take_made_sample(uint64_t time_ns, CpuState state, uint64_t length_ns) {
    if (state == CpuState::kernel) last_kernel_ns_ = {time_ns, last_kernel_ns_[0]};
    // A thread without a location that does not run is mostly one that has no work.
    if (!location_ && state != CpuState::kernel) return;
    if (state == CpuState::blocked && !blocked_in_) last_sleep_ns_ = time_ns;
    add(time_ns, state, length_ns, blocked_in_.value_or(CallPath()));
}

void SampledThread::take(Record record) {
    const perf_event_header header = record.header();
    if (header.type == PERF_RECORD_SAMPLE) {
        take_sample(record.time(), StackSample(record));
    } else if (header.type == PERF_RECORD_LOST) {
        process_.log.lose(clock_.skip(record.time()));
    } else if (header.type == PERF_RECORD_SWITCH) {
        if (counts_ && (header.misc & PERF_RECORD_MISC_SWITCH_OUT) != 0) counts_->count_switch();
        if ((header.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0) clock_.was_off_cpu();
        const bool was_preempted = (header.misc & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0;
        clock_.switch_to(record.time(), (header.misc & PERF_RECORD_MISC_SWITCH_OUT) == 0 ? CpuState::user
                                        : was_preempted ? CpuState::waiting_for_cpu
                                                        : CpuState::blocked);
        if (blocked_in_ && !blocked_in_->is_in_runtime()) last_sleep_ns_ = record.time();
    }
    blocked_in_.reset();
    needs_record_ = false;
}

void SampledThread::drain(uint64_t until_ns) {
    drain_events(until_ns);
    const bool is_full = ring_->size() - ring_->unread() < levels[level_].stack_bytes + kibibyte;
    if (ring_->unread() > ring_->size() / 8 * 7) watch_ring();
    ring_->drain(until_ns, [this](Record record) { take(record); });
    // The kernel tells of a loss only with its next record.
    needs_record_ = needs_record_ || is_full;
}

// Where the thread waits in MPI or OpenMP is known anyway.
void SampledThread::add_sighting(uint64_t time_ns, CpuState state, CallPath path) {
    add(time_ns, state, 0, path);
    // They must get rarer along with the samples.
    const uint64_t period = process_.period_ns;
    next_look_ns_ = time_ns + (path.is_in_runtime()           ? std::max(recent_ns, 8 * period)
                               : period > 2 * usual_period_ns ? period
                                                              : 0);
}

void SampledThread::look_while_blocked() {
    // The system call and its arguments, then the stack pointer and the program counter.
    const std::vector<std::string> words = split(thread_file(process_.id, id_, "syscall"), ' ');
    if (words.size() < 3) return;
    cpu::Registers registers{};
    registers[cpu::stack_pointer] = std::strtoull(words[words.size() - 2].c_str(), nullptr, 16);
    registers[cpu::program_counter] = std::strtoull(words.back().c_str(), nullptr, 16);
    StackMemory memory(process_.id, 0, {});
    const Stack stack = process_.unwinder.unwind(registers, memory);
    if (ring_->unread() > 0) return;  // it has run meanwhile
    blocked_in_ = path_of(stack);
    add_sighting(process_.now.monotonic_ns, CpuState::blocked, *blocked_in_);
}

void SampledThread::probe_kernel() try {
    const uint64_t now = process_.now.monotonic_ns;
    if (const auto sighting = probe_ ? probe_->take(process_.code, process_.unwinder) : std::nullopt) {
        const CallPath path = path_of(sighting->stack);
        for (const uint64_t time_ns : {sighting->from_ns, sighting->until_ns})
            add_sighting(time_ns, CpuState::kernel, path);
    }
    if (now > last_kernel_ns_[1] + recent_ns || now < next_look_ns_ || clock_.state() == CpuState::blocked)
        return;
    if (!probe_) probe_.emplace(process_.id, id_);
    probe_->arm(std::exchange(last_stack_pointer_, 0));
} catch (const std::system_error&) {
    // Its time in the kernel then has no stack.
    last_kernel_ns_ = {};
}

bool SampledThread::needs_frequent_looks() const {
    const uint64_t now = process_.now.monotonic_ns;
    return now >= next_look_ns_ && now < std::max(last_sleep_ns_, last_kernel_ns_[1]) + recent_ns;
}

// A single deep stack does not count.
void SampledThread::fit_ring_to_stacks() try {
    size_t wanted = samples_ < 8 ? 0 : 1;
    while (wanted < last_level && levels[wanted].stack_bytes < deepest_stacks_[1]) ++wanted;
    if (recent_samples_ < (wanted > level_ ? 2 : 256)) return;
    recent_samples_ = 0;
    deepest_stacks_ = {};
    if (wanted != level_) open(wanted);
} catch (const std::system_error&) {
    // The ring that it has will do.
}

void SampledThread::catch_up() {
    const uint64_t now = process_.now.monotonic_ns;
    drain(now);
    if (needs_record_ && clock_.state() != CpuState::blocked) return;
    // A long sleep is worth a look even if the last ones were in a runtime.
    const bool is_due = now >= std::min(next_look_ns_, clock_.state_began() +
                                                           4 * std::max(process_.period_ns, usual_period_ns));
    if (location_ && clock_.state() == CpuState::blocked && !blocked_in_ && is_due) look_while_blocked();
    clock_.advance(std::min(now, ended_ns_));
    probe_kernel();
    fit_ring_to_stacks();
}

// What it ran after its last sample is most likely the same code.
void SampledThread::finish() {
    drain(UINT64_MAX);
    clock_.switch_to(ended_ns_ != UINT64_MAX ? ended_ns_ : 0, CpuState::blocked);
    if (samples_ > 0 && !location_) add(last_sampled_ns_, CpuState::user, clock_.take_cpu_time(), last_path_);
    read_counts();
}

}  // namespace rankscope::sampling
