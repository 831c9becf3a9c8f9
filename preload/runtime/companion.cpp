#include "preload/runtime/companion.hpp"

#include <poll.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>

#include "config/system/signals_blocked.hpp"
#include "preload/runtime/hidden_process.hpp"
#include "preload/shim/interface.hpp"
#include "writers/clock/clock.hpp"

namespace rankscope {
namespace {

using Ending = journal::Control::Ending;

constexpr int most_starts = 4;
// Waits are counted in steps, so that the time for which a job is suspended counts as one.
constexpr int step_ms = 100;
constexpr int steps_for_welcome = 50;
constexpr int steps_for_flag = 20;
constexpr int steps_without_sign_of_life = 250;

}  // namespace

Companion::Companion(journal::LocalJournal& local, messages::Start start)
    : local_(local), control_(local.control()), start_(std::move(start)) {
    try {
        this->start();
        for (int step = 0; step < steps_for_welcome && !newest_welcome_ && !has_closed_; ++step)
            take_answer(step_ms);
        if (!newest_welcome_ && has_closed_)
            throw std::runtime_error("the tracer's companion process does not start");
    } catch (const std::runtime_error&) {
        local_.remove();
        throw;
    }
    is_slow_ = !newest_welcome_;
    welcome_ = newest_welcome_.value_or(messages::Welcome());
    if (!welcome_.failure.empty()) throw Refusal(welcome_);
}

void Companion::start() {
    ++starts_;
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0) journal::throw_errno("socketpair");
    const journal::File theirs(ends[0]);
    socket_ = journal::GuardedFile(journal::File(ends[1]));
    has_closed_ = false;
    messages::send(socket_.get(), start_);
    if (control_.wants_to_end_in_order) messages::send(socket_.get(), messages::EndIsNear());
    static_assert(messages::live_descriptor == 3 && messages::queue_descriptor == 4);
    start_hidden_process(
        std::string(rankscope_shim.private_directory) + "/rankscope-companion",
        {theirs.descriptor(), -1, -1, local_.live().descriptor(), local_.queue().descriptor()});
}

template <typename Message>
bool Companion::send(const Message& message) {
    if (messages::send(socket_.get(), message)) return true;
    const bool was_killed = (errno == EPIPE || errno == ECONNRESET) && control_.ending == Ending::not_yet;
    if (!was_killed || starts_ == most_starts || !local_.live() || !local_.queue()) return false;
    try {
        start();
    } catch (const std::system_error&) {
        return false;
    }
    return messages::send(socket_.get(), message);
}

bool Companion::take_answer(int timeout_ms) {
    pollfd socket{has_closed_ ? -1 : socket_.get().descriptor(), POLLIN, 0};
    if (poll(&socket, 1, timeout_ms) <= 0) return false;
    const std::optional<std::string> message = messages::receive(socket_.get());
    has_closed_ = !message;
    if (has_closed_) return false;
    is_slow_ = false;
    journal::Decoder decoder(*message);
    auto take_welcome = [this](const messages::Welcome& welcome) {
        newest_welcome_ = welcome;
        // This replaces any such permission. If the program had given one to all, the companion would need
        // none.
        if (welcome.failure.empty() && !welcome.may_read_memory)
            prctl(PR_SET_PTRACER, control_.companion.load());
    };
    auto keep = [&]<typename Answer>(const Answer& answer) {
        if constexpr (std::is_same_v<Answer, messages::Welcome>) take_welcome(answer);
        if constexpr (std::is_same_v<Answer, messages::FlagRaised>) newest_flag_ = answer;
    };
    messages::Answers::read(decoder, keep);
    if (newest_flag_) {
        if (const auto asked = unanswered_flags_.extract(newest_flag_->name))
            asked.mapped()(newest_flag_->error);
    }
    return true;
}

void Companion::wake() {
    if (control_.has_woken_companion.exchange(true)) {
        replace_if_killed();
        return;
    }
    {
        const SignalsBlocked blocked;
        const std::lock_guard lock(mutex_);
        send(messages::Wake());
        while (!unanswered_flags_.empty() && take_answer(0)) continue;
    }
    // If it needs this CPU, it works now, while the time counts as the tracer's and the block is in the
    // cache.
    sched_yield();
}

void Companion::replace_if_killed() {
    const SignalsBlocked blocked;
    const std::lock_guard lock(mutex_);
    while (take_answer(0)) continue;
    pollfd socket{socket_.get().descriptor(), 0, 0};
    if (poll(&socket, 1, 0) > 0) send(messages::Wake());
}

void Companion::ask_for_copy() {
    const SignalsBlocked blocked;
    const std::lock_guard lock(mutex_);
    send(messages::CopyNow());
}

int Companion::raise_flag(const std::string& name) {
    const SignalsBlocked blocked;
    const std::lock_guard lock(mutex_);
    while (take_answer(0)) continue;
    newest_flag_.reset();
    if (!send(messages::RaiseFlag{name})) return errno;
    for (int step = 0; step < steps_for_flag && !is_slow_ && !has_closed_; ++step) {
        if (take_answer(step_ms) && newest_flag_ && newest_flag_->name == name) return newest_flag_->error;
    }
    is_slow_ = true;
    return ETIME;
}

void Companion::raise_flag_soon(const std::string& name, std::function<void(int)> answered) {
    const SignalsBlocked blocked;
    const std::lock_guard lock(mutex_);
    if (!send(messages::RaiseFlag{name})) return answered(errno);
    unanswered_flags_[name] = std::move(answered);
}

void Companion::tell_location(uint32_t location) {
    const std::lock_guard lock(bindings_mutex_);
    control_.bindings[control_.bound % control_.bindings.size()] = {
        Clock::nanoseconds(CLOCK_MONOTONIC), static_cast<pid_t>(syscall(SYS_gettid)), location};
    ++control_.bound;
}

void Companion::announce_end() {
    const SignalsBlocked blocked;
    const std::lock_guard lock(mutex_);
    control_.wants_to_end_in_order = true;
    send(messages::EndIsNear());
}

void Companion::finish() {
    const std::lock_guard lock(mutex_);
    shutdown(socket_.get().descriptor(), SHUT_WR);
    uint64_t cpu_ns = 0;
    for (int steps = 0; steps < steps_without_sign_of_life && control_.ending == Ending::not_yet; ++steps) {
        if (socket_.get() ? has_closed_ : kill(control_.companion, 0) != 0) break;
        take_answer(step_ms);
        if (std::exchange(cpu_ns, control_.companion_cpu_ns) != control_.companion_cpu_ns) steps = 0;
    }
    while (take_answer(0)) continue;
    if (newest_welcome_ && !newest_welcome_->failure.empty()) throw Refusal(*newest_welcome_);
    if (control_.ending == Ending::stalled)
        throw std::runtime_error("the output directory's file system does not answer");
    if (control_.ending != Ending::done)
        throw std::runtime_error("the tracer's companion process was killed or stopped");
}

}  // namespace rankscope
