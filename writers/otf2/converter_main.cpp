// rankscope-convert JOURNAL PID: runs beside a traced process, notes until when that lives, and on request
// writes its share of the archive.
// Standard input is a socket that closes when the process ends. Standard output is the locked run file.

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "writers/journal/format.hpp"
#include "writers/journal/heartbeat.hpp"
#include "writers/otf2/finish.hpp"
#include "writers/run/conversion_request.hpp"

namespace {

using namespace rankscope;
using journal::File;

constexpr int beat_ms = 1000;

// The application's sockets and pipes must close when the application does.
void close_inherited_files() {
    std::vector<int> descriptors;
    std::error_code no_proc;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", no_proc)) {
        descriptors.push_back(std::stoi(entry.path().filename()));
    }
    for (int descriptor : descriptors) {
        if (descriptor > STDERR_FILENO) close(descriptor);
    }
}

// By Ctrl-Z, a batch system or a debugger. Such a process must not seem to be stuck in its call.
bool is_stopped(pid_t process) try {
    const std::string status = File::open(fmt::format("/proc/{}/status", process), O_RDONLY).read_all();
    return status.find("State:\tT") != std::string::npos || status.find("State:\tt") != std::string::npos;
} catch (const std::system_error&) {
    return false;
}

enum class End { conversion_asked, socket_closed, died };

// Beats until the socket closes.
End watch(pid_t process, const File& live) {
    bool is_asked = false;
    for (bool runs = true;;) {
        pollfd socket{STDIN_FILENO, POLLIN, 0};
        if (poll(&socket, 1, beat_ms) > 0) {
            if (journal::ConversionRequest().receive(STDIN_FILENO)) {
                is_asked = true;
                continue;
            }
            if (runs) journal::Heartbeat::write(live);
            // A process that is stopped closes nothing but by dying.
            return is_asked ? End::conversion_asked : runs ? End::socket_closed : End::died;
        }
        // A child that was made by clone may keep the socket open.
        if (kill(process, 0) != 0 && errno == ESRCH) return is_asked ? End::conversion_asked : End::died;
        runs = !is_stopped(process);
        if (runs) journal::Heartbeat::write(live);
    }
}

// A process that has closed all its descriptors still holds its journal's lock, through the mapping.
void watch_without_socket(pid_t process, const File& live) {
    const auto lives = [&] { return live.lock_state(journal::writing_byte) == File::Lock::held; };
    // When it dies, the socket may close just before the lock goes.
    for (int pause_ms = 1; lives(); pause_ms = std::min(2 * pause_ms, beat_ms)) {
        if (!is_stopped(process)) journal::Heartbeat::write(live);
        poll(nullptr, 0, pause_ms);
    }
}

// All were blocked from the start, since a batch system sends its warnings to each process of a job.
void take_signals_from_now_on() {
    sigset_t all;
    sigfillset(&all);
    const timespec at_once{};
    while (sigtimedwait(&all, nullptr, &at_once) > 0) continue;
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);
    sigprocmask(SIG_UNBLOCK, &all, nullptr);
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 3) {
        std::fputs(
            "rankscope-convert is run by the tracer. To convert journals by hand, use: rankscope recover\n",
            stderr);
        return 2;
    }
    // Out of the application's process group, so that the launcher's signals do not reach it.
    setsid();
    close_inherited_files();
    File lock(fcntl(STDOUT_FILENO, F_DUPFD, STDERR_FILENO + 1));
    dup2(STDERR_FILENO, STDOUT_FILENO);

    const std::filesystem::path stem = argv[1];
    const pid_t process = std::stoi(argv[2]);
    File live = File::try_open(journal::live_file(stem), O_RDWR);
    if (const End end = watch(process, live); end != End::conversion_asked) {
        lock = File();
        if (end == End::socket_closed) watch_without_socket(process, live);
        return 0;
    }
    live = File();
    take_signals_from_now_on();

    using journal::RunDirectory;
    const RunDirectory run = RunDirectory::of_journal(stem);
    std::string warning;
    try {
        warning = otf2::finish_process(stem, lock);
    } catch (const std::exception& error) {
        warning = fmt::format("{}; the journals are kept for: rankscope recover {}", error.what(),
                              run.path().string());
    }
    if (!warning.empty() && run.is_first_to_say("conversion", RunDirectory::launcher_rank(stem))) {
        fmt::print(stderr, "rankscope: {}\n", warning);
    }
    return warning.empty() ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "rankscope: %s\n", error.what());
    return 1;
}
