#include "writers/sampling/sampler.hpp"

#include <fmt/format.h>
#include <poll.h>
#include <sys/epoll.h>

#include <thread>

#include "config/system/kernel_files.hpp"

namespace rankscope::sampling {
namespace {

constexpr uint64_t millisecond = 1'000'000;
constexpr uint64_t usual_pause_ns = 49 * millisecond;
constexpr uint64_t listing_period_ns = 1000 * millisecond;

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
    std::thread([this] { run(); }).detach();
}

void Sampler::run() {
    std::array<epoll_event, 64> events{};
    for (int count = 0;;) {
        std::unique_lock lock(mutex_);
        if (has_finished_) return;
        update([&] {
            for (const epoll_event& event : std::span(events.data(), std::max(count, 0))) {
                if ((event.events & EPOLLHUP) != 0) forget(event.data.fd);
            }
        });
        const int pause_ms = milliseconds_to_next_look();
        const bool is_overrun = opened_until_ns_ > process_.now.monotonic_ns + longest_advance_ns;
        lock.unlock();
        if (is_overrun) poll(nullptr, 0, ns_per_new_thread / millisecond);
        count = epoll_wait(process_.wakeups.descriptor(), events.data(), events.size(), pause_ms);
    }
}

int Sampler::milliseconds_to_next_look() const {
    const bool is_needed_soon =
        std::ranges::any_of(threads_, [](const auto& entry) { return entry.second.needs_frequent_looks(); });
    const uint64_t pause_ns = is_needed_soon ? std::max(process_.period_ns, 3 * millisecond) : usual_pause_ns;
    // An odd number keeps step with no timer of the program's.
    return static_cast<int>(std::min(pause_ns, usual_pause_ns) / millisecond) | 1;
}

void Sampler::update(const std::function<void()>& forget_ended_threads) {
    process_.now = process_.clock.reading();
    process_.code.limit_memory();
    if (process_.now.monotonic_ns >= next_listing_ns_) list_threads();
    read_news();
    read_bindings();
    forget_ended_threads();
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
    next_listing_ns_ = process_.now.monotonic_ns + listing_period_ns;
    for (const std::string& name : files_in(fmt::format("/proc/{}/task", process_.id)))
        follow(std::stoi(name), false);
    if (std::exchange(lacks_news_of_code_, false)) process_.code.read_mappings();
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
                lacks_news_of_code_ = true;
                next_listing_ns_ = std::min(next_listing_ns_, process_.now.monotonic_ns + usual_pause_ns);
            }
        });
    }
    for (const pid_t id : started) follow(id, true);
    std::ranges::sort(mappings, {}, &NewCode::time_ns);
    for (const auto& [time_ns, file, end] : mappings) {
        if (file.inode == 0) continue;
        // A library may take the place of one that was closed.
        if (process_.code.has_any_of(file.begin, end)) {
            for (auto& [id, thread] : threads_) thread.drain(time_ns);
        }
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
    if (threads_.contains(id) || (is_new && opened_until_ns_ > now + longest_advance_ns)) return;
    if (threads_.size() == most_threads)
        return process_.log.note(
            fmt::format("Only {} threads of a rank are sampled at a time.", most_threads));
    opened_until_ns_ = std::max(opened_until_ns_, now) + (is_new ? ns_per_new_thread : 0);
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
    if (thread.samples() < 2) young_period_ns_ = std::max(young_period_ns_ / 2, millisecond / 4);
    if (thread.samples() > 8) young_period_ns_ *= 2;
    young_period_ns_ = std::min(young_period_ns_, process_.period_ns);
    threads_.erase(found);
}

void Sampler::unless_stuck(auto work) {
    const std::unique_lock lock(mutex_, std::chrono::milliseconds(is_stuck_ ? 0 : 1000));
    is_stuck_ = !lock;
    if (lock) work();
}

void Sampler::collect(totals::SampleBlock& block) {
    unless_stuck([&] {
        if (!has_finished_) update([] {});
        process_.log.move_to(block);
    });
}

void Sampler::finish() {
    unless_stuck([&] {
        update([] {});
        for (auto& [id, thread] : threads_) thread.finish();
        has_finished_ = true;
    });
}

void Sampler::copy_replaced_files(const std::filesystem::path& directory) {
    std::vector<ModuleFile*> files;
    unless_stuck([&] { files = process_.code.files_in_use(); });
    for (ModuleFile* file : files) file->copy_if_replaced(directory);
}

}  // namespace rankscope::sampling
