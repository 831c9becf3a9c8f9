#pragma once

// A file by which a process shows that it lives. Locks cannot do that: on some file systems, other hosts do
// not see them.

#include <chrono>
#include <condition_variable>
#include <functional>
#include <optional>
#include <thread>

#include "writers/journal/codec/codec.hpp"
#include "writers/journal/file.hpp"

namespace rankscope::journal {

// Tells a process from later ones with its number.
struct ProcessIdentity {
    uint32_t pid = 0;
    uint64_t started = 0;  // in the kernel's ticks; 0 if there is no such process
    auto fields() { return std::tie(pid, started); }

    static ProcessIdentity of(pid_t pid);
    bool lives() const;
};

// What the file holds.
struct Heartbeat {
    static constexpr std::chrono::seconds period{1};
    // After this long without one, a process on another host counts as dead.
    static constexpr std::chrono::seconds longest_silence{10};

    Fixed wall_ns{};
    bool is_recording = false;
    std::string host;  // equal only where a process's number means the same
    ProcessIdentity writer;
    ProcessIdentity application;  // that the writer is the companion of
    auto fields() { return std::tie(wall_ns, is_recording, host, writer, application); }

    static const std::string& this_host();
    // Nothing if the file is gone. If it is still empty, its time of change stands for the beat.
    static std::optional<Heartbeat> read(const std::filesystem::path& path);
    std::chrono::nanoseconds age() const;
};

// Writes a Heartbeat into a file each period, from a thread of its own.
class Presence {
public:
    // Others may have removed the file after a long silence. `make_anew` then gives one in its place.
    explicit Presence(File file, pid_t application = 0, std::function<File()> make_anew = {});
    Presence(const Presence&) = delete;
    ~Presence();

    void end_recording();

private:
    void beat();
    void keep_beating();

    File file_;
    std::function<File()> make_anew_;
    Heartbeat heartbeat_;
    std::mutex mutex_;
    std::condition_variable changed_;
    bool is_over_ = false;
    std::thread thread_;
};

}  // namespace rankscope::journal
