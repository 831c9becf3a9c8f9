#include "writers/sampling/sampler.hpp"

#include <fmt/format.h>
#include <poll.h>

#include <thread>

#include "config/system/kernel_files.hpp"
#include "writers/clock/in_step.hpp"

namespace rankscope::sampling {
namespace {

constexpr uint64_t millisecond = 1'000'000;
constexpr std::chrono::seconds listing_period{1};

constexpr size_t most_threads = 1024;
// Following a thread takes about 0.1 ms. With these, a program that starts threads all the time loses 1%.
constexpr uint64_t ns_per_new_thread = 10 * millisecond;
constexpr uint64_t longest_advance_ns = 512 * ns_per_new_thread;
// Until this age, a thread has a shorter period, since it might end within the first.
constexpr uint64_t young_ns = 50 * millisecond;
// The rate is halved after each so many samples, so that their number grows with the logarithm of the time.
constexpr uint64_t samples_per_rate = 500'000;

}  // namespace

Sampler::Sampler(pid_t process, journal::Control& control, const messages::SamplingRequest& request)
    : process_(process, control, request.period_ns, request.counts_cycles, request.python),
      counters_(journal::Decoder(request.counters).read<std::vector<CounterRecipe>>()),
      sampled_terms_(journal::Decoder(request.sampled_event).read<std::vector<CounterRecipe>>()),
      next_thinning_(samples_per_rate),
      young_period_ns_(std::min(request.period_ns, 2 * millisecond)) {
    process_.watch(handover_.bell().descriptor(), 0);
    std::thread([this] { run(); }).detach();
}

void Sampler::run() try {
    std::array<epoll_event, 64> events{};
    for (int count = 0;;) {
        const std::optional<Handover::Request> request = handover_.take_request();
        update(std::span(events.data(), std::max(count, 0)));
        if (request && request->is_last) {
            for (auto& [id, thread] : threads_) thread.finish();
        }
        if (request) handover_.answer(*request, process_.log, process_.code.files_in_use());
        if (request && request->is_last) return;
        // Threads come faster than they may be followed, and each would wake this one.
        if (budget_spent_until_ns_ > process_.now.monotonic_ns + longest_advance_ns) {
            pollfd bell{handover_.bell().descriptor(), POLLIN, 0};
            poll(&bell, 1, ns_per_new_thread / millisecond);
        }
        count = epoll_wait(process_.wakeups.descriptor(), events.data(), events.size(),
                           milliseconds_to_next_look());
    }
} catch (const std::exception& failure) {
    threads_.clear();
    process_.log.note(fmt::format("The samples of a rank end early: {}.", failure.what()));
    handover_.answer({0, true}, process_.log, {});
}

int Sampler::milliseconds_to_next_look() const {
    const bool is_needed_soon =
        std::ranges::any_of(threads_, [](const auto& entry) { return entry.second.needs_frequent_looks(); });
    // An odd number keeps step with no timer of the program's.
    if (is_needed_soon)
        return static_cast<int>(std::clamp(process_.period_ns, 3 * millisecond, usual_pause_ns) /
                                millisecond) |
               1;
    return static_cast<int>(until_next(std::chrono::milliseconds(usual_pause_ns / millisecond)).count());
}

void Sampler::update(std::span<const epoll_event> events) {
    process_.now = process_.clock.reading();
    process_.code.limit_memory();
    if (process_.now.monotonic_ns >= next_listing_ns_) list_threads();
    read_news();
    read_bindings();
    for (const epoll_event& event : events) {
        if ((event.events & EPOLLHUP) != 0) forget(event.data.fd);
    }
    if (process_.log.samples() >= next_thinning_) {
        next_thinning_ += samples_per_rate;
        process_.period_ns = std::min(2 * process_.period_ns, 1000'000 * millisecond);
    }
    for (auto& [id, thread] : threads_) {
        thread.catch_up();
        if (thread.age_ns() >= young_ns || thread.location()) thread.set_period(process_.period_ns);
    }
}

// For those from before the start, and those of which no news came.
void Sampler::list_threads() {
    next_listing_ns_ = process_.now.monotonic_ns + (until_next(listing_period).count() - 1) * millisecond;
    for (const std::string& name : files_in(fmt::format("/proc/{}/task", process_.id)))
        follow(std::stoi(name), false);
    if (std::exchange(may_lack_code_, false)) process_.code.read_mappings();
    for (auto& [id, thread] : threads_) thread.read_counts();
}

void Sampler::read_news() {
    std::vector<NewCode> mappings;
    std::vector<pid_t> started;
    for (auto& [id, thread] : threads_) {
        thread.news().drain(process_.now.monotonic_ns, [&](Record record) {
            const uint32_t type = record.header().type;
            if (type == PERF_RECORD_MMAP2) {
                const auto begin = record.at<uint64_t>(16);
                mappings.push_back(
                    {record.time(),
                     {begin, record.at<uint64_t>(48), &record.bytes[72], record.at<uint64_t>(32), true},
                     begin + record.at<uint64_t>(24)});
            } else if (type == PERF_RECORD_FORK && record.at<pid_t>(8) == process_.id) {
                started.push_back(record.at<pid_t>(16));
            } else if (type == PERF_RECORD_EXIT) {
                thread.end_at(record.time());
            } else if (type == PERF_RECORD_LOST) {
                may_lack_code_ = true;
                next_listing_ns_ = std::min(next_listing_ns_, process_.now.monotonic_ns + usual_pause_ns);
            }
        });
    }
    for (const pid_t id : started) follow(id, true);
    may_lack_code_ = may_lack_code_ || !started.empty();
    std::ranges::sort(mappings, {}, &NewCode::time_ns);
    for (const auto& [time_ns, file, end] : mappings) {
        if (file.inode == 0) continue;
        // A library may take the place of one that was closed.
        if (process_.code.has_any_of(file.begin, end)) {
            for (auto& [id, thread] : threads_) thread.drain(time_ns);
        }
        process_.code.forget_if_overwritten(file);
        process_.code.add(file, end);
    }
}

void Sampler::read_bindings() {
    const auto& bindings = process_.control.bindings;
    const uint64_t bound = process_.control.bound;
    for (uint64_t next = std::max(bindings_read_, bound - std::min<uint64_t>(bound, bindings.size()));
         next < bound; ++next) {
        const auto [time_ns, id, location] = bindings[next % bindings.size()];
        const auto change = [&](pid_t thread, std::optional<uint32_t> to) {
            const auto found = threads_.find(thread);
            if (found == threads_.end() || (!to && found->second.location() != location)) return;
            found->second.drain(time_ns);
            found->second.set_location(to);
        };
        change(std::exchange(bound_threads_[location], id), std::nullopt);
        change(id, location);
    }
    bindings_read_ = bound;
}

void Sampler::follow(pid_t id, bool is_new) try {
    const uint64_t now = process_.now.monotonic_ns;
    if (threads_.contains(id) || (is_new && budget_spent_until_ns_ > now + longest_advance_ns)) return;
    if (threads_.size() == most_threads)
        return process_.log.note(
            fmt::format("Only {} threads of a rank are sampled at a time.", most_threads));
    budget_spent_until_ns_ = std::max(budget_spent_until_ns_, now) + (is_new ? ns_per_new_thread : 0);
    SampledThread& thread =
        threads_.try_emplace(id, process_, id, is_new ? young_period_ns_ : process_.period_ns).first->second;
    const auto bound = std::ranges::find(bound_threads_, id, [](const auto& entry) { return entry.second; });
    bound != bound_threads_.end() ? thread.set_location(bound->first) : thread.begin(counters_, is_new);
    for (const CounterRecipe& term : sampled_terms_) thread.sample_on(term);
} catch (const std::system_error& refusal) {
    if (refusal.code() == std::errc::no_such_process) return;
    process_.log.note(
        fmt::format("Some threads were not sampled, because the kernel refused {}.", refusal.what()));
}

// The period of young threads follows the lives of those before them.
void Sampler::forget(pid_t id) {
    const auto found = threads_.find(id);
    if (found == threads_.end()) return;
    SampledThread& thread = found->second;
    thread.finish();
    if (thread.samples() < 2) young_period_ns_ /= 2;
    if (thread.samples() > 8) young_period_ns_ *= 2;
    young_period_ns_ = std::clamp(
        young_period_ns_, std::min(process_.period_ns, std::max(process_.period_ns / 40, millisecond / 4)),
        process_.period_ns);
    threads_.erase(found);
}

}  // namespace rankscope::sampling
