#include "writers/run/presence.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <csignal>

#include "config/environment/ancestors.hpp"
#include "config/system/kernel_files.hpp"
#include "config/text/text.hpp"
#include "writers/clock/in_step.hpp"
#include "writers/journal/file_stamp.hpp"

namespace rankscope::journal {
namespace {

std::chrono::nanoseconds wall_time() {
    return std::chrono::system_clock::now().time_since_epoch();
}

}  // namespace

ProcessIdentity ProcessIdentity::of(pid_t pid) {
    const std::optional<ProcessStatus> status = ProcessStatus::of(pid);
    // A process whose first thread has left looks like a zombie too.
    const bool lives = status && (status->state != 'Z' || status->threads != 1);
    return {static_cast<uint32_t>(pid), lives ? parse_number(status->start).value_or(0) : 0};
}

bool ProcessIdentity::lives() const {
    if (pid == 0) return false;
    const uint64_t now = of(static_cast<pid_t>(pid)).started;
    // Other users' processes may be hidden.
    return now != 0 ? now == started : kill(static_cast<pid_t>(pid), 0) != 0 && errno == EPERM;
}

const std::string& Heartbeat::this_host() {
    static const std::string& host = *new std::string([] {
        utsname system{};
        uname(&system);
        std::error_code unknown;
        // A /proc of an outer namespace has other numbers.
        if (std::filesystem::read_symlink("/proc/self", unknown) != std::to_string(getpid()))
            return random_name();
        return fmt::format("{} {} {}", system.nodename, kernel_setting("/proc/sys/kernel/random/boot_id"),
                           std::filesystem::read_symlink("/proc/self/ns/pid", unknown).string());
    }());
    return host;
}

std::optional<Heartbeat> Heartbeat::read(const std::filesystem::path& path) {
    const File file = File::try_open(path, O_RDONLY);
    if (!file && (errno == ENOENT || errno == ESTALE)) return std::nullopt;
    try {
        if (file) return Decoder(file.read_all()).read<Heartbeat>();
    } catch (const std::runtime_error&) {
        // Its time of change must do.
    }
    struct stat status {};
    if (stat(path.c_str(), &status) != 0) return std::nullopt;
    return Heartbeat{{static_cast<uint64_t>(FileStamp::of(status).modified_ns)}, true, "", {}, {}};
}

std::chrono::nanoseconds Heartbeat::age() const {
    return wall_time() - std::chrono::nanoseconds(wall_ns.value);
}

Presence::Presence(File file, pid_t application, std::function<File()> make_anew)
    : file_(std::move(file)),
      make_anew_(std::move(make_anew)),
      heartbeat_{{},
                 application != 0,
                 Heartbeat::this_host(),
                 ProcessIdentity::of(getpid()),
                 application != 0 ? ProcessIdentity::of(application) : ProcessIdentity()} {
    beat();
    thread_ = std::thread([this] { keep_beating(); });
}

Presence::~Presence() {
    {
        const std::lock_guard lock(mutex_);
        is_over_ = true;
    }
    changed_.notify_one();
    thread_.join();
}

void Presence::end_recording() {
    const std::lock_guard lock(mutex_);
    heartbeat_.is_recording = false;
    beat();
}

void Presence::beat() try {
    const auto was_silent = [&] { return heartbeat_.age() > Heartbeat::longest_silence / 2; };
    if (make_anew_ && heartbeat_.wall_ns.value != 0 && was_silent()) file_ = make_anew_();
    Heartbeat now = heartbeat_;
    now.wall_ns.value = wall_time().count();
    file_.write_at(0, encode(now));
    file_.send_to_server();
    heartbeat_ = now;
} catch (const std::runtime_error&) {
    // It counts as silence.
}

void Presence::keep_beating() {
    std::unique_lock lock(mutex_);
    while (!changed_.wait_for(lock, until_next(Heartbeat::period), [&] { return is_over_; })) beat();
}

}  // namespace rankscope::journal
