#include "writers/companion/rank_watch.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

#include <csignal>
#include <thread>

#include "config/environment/ancestors.hpp"
#include "writers/clock/clock.hpp"
#include "writers/clock/in_step.hpp"

namespace rankscope::companion {
namespace {

constexpr std::chrono::seconds period{1};
constexpr int longest_pause_ms = 250;
constexpr int longest_stall_s = 20;

// By Ctrl-Z, a batch system or a debugger. Such a process must not seem to be stuck in its call.
bool is_stopped(pid_t process, bool was_stopped) {
    const std::optional<ProcessStatus> status = ProcessStatus::of(process);
    if (!status) return false;
    return status->is_dying ? was_stopped : status->state == 'T' || status->state == 't';
}

}  // namespace

void note_cpu_time(journal::Control& control) {
    control.companion_cpu_ns = Clock::nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
}

RankWatch::RankWatch(const journal::LocalJournal& local, pid_t process, const journal::File& socket)
    : local_(local),
      control_(local.control()),
      process_(process),
      socket_(socket),
      end_(eventfd(0, EFD_CLOEXEC)) {
    if (!end_) journal::throw_errno("eventfd");
    look();
    clockid_t main_threads_clock{};
    pthread_getcpuclockid(pthread_self(), &main_threads_clock);
    std::thread([this, main_threads_clock] {
        wait_for_end();
        eventfd_write(end_.descriptor(), 1);
        wait_for_stall(main_threads_clock);
    }).detach();
}

// A child that was made by clone keeps the journal's lock and the socket.
bool RankWatch::has_ended() const {
    return std::atomic_ref(control_.process.exited) != 0 || !local_.has_process() ||
           (kill(process_, 0) != 0 && errno == ESRCH);
}

void RankWatch::look() {
    const uint64_t now = Clock::nanoseconds(CLOCK_MONOTONIC);
    const bool runs = !is_stopped(process_, !was_running_);
    if (has_ended()) return;
    was_running_ = runs;
    if (runs) control_.running_until_ns = now;
}

void RankWatch::wait_for_end() {
    for (pollfd socket{socket_.descriptor(), POLLRDHUP, 0};
         poll(&socket, 1, static_cast<int>(until_next(period).count())) <= 0; look()) {
        if (has_ended()) return;
    }
    // This is when it died, unless it was stopped: then its run ended where it last ran.
    if (was_running_) control_.running_until_ns = Clock::nanoseconds(CLOCK_MONOTONIC);
    // It may only have closed all its descriptors.
    for (int pause_ms = 1; !has_ended(); pause_ms = std::min(2 * pause_ms, longest_pause_ms)) {
        if (was_running_) look();
        poll(nullptr, 0, pause_ms);
    }
}

void RankWatch::wait_for_stall(clockid_t main_threads_clock) const {
    uint64_t before = 0;
    for (int stalled_s = 0; stalled_s < longest_stall_s; sleep(1)) {
        const uint64_t now = Clock::nanoseconds(main_threads_clock);
        stalled_s = std::exchange(before, now) == now ? stalled_s + 1 : 0;
        note_cpu_time(control_);
    }
    control_.ending = journal::Control::Ending::stalled;
    // The launcher waits for the standard error, which may still be on its way through the socket.
    const journal::File nothing = journal::File::try_open("/dev/null", O_RDWR);
    for (const int descriptor : {socket_.descriptor(), STDERR_FILENO}) dup2(nothing.descriptor(), descriptor);
}

}  // namespace rankscope::companion
