#include "tools/report/parallel/process_group.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <thread>
#include <utility>

#include "config/environment/job.hpp"
#include "config/environment/variables.hpp"
#include "writers/journal/file.hpp"
#include "writers/run/run_claim.hpp"

namespace rankscope::report {
namespace {

namespace fs = std::filesystem;
constexpr std::chrono::seconds timeout(60);

// By rename, so that no reader sees half of it.
bool publish(const std::string& file, std::string_view content) {
    std::ofstream stream(file + ".new", std::ios::binary);
    stream << content;
    stream.close();
    return stream && std::rename((file + ".new").c_str(), file.c_str()) == 0;
}

void publish_or_throw(const std::string& file, std::string_view content) {
    if (!publish(file, content)) journal::throw_errno("cannot write " + file);
}

// Polls ever less often, to spare a shared file system.
void poll_until(const std::function<bool()>& done) {
    using std::chrono::microseconds;
    for (microseconds pause(200); !done(); pause = std::min(pause * 5 / 4, microseconds(200'000))) {
        std::this_thread::sleep_for(pause);
    }
}

}  // namespace

std::unique_ptr<ProcessGroup> ProcessGroup::join(const std::string& parent, const std::string& purpose) {
    const Job& job = this_job();
    const unsigned processes = job.ranks.value_or(1);
    if (processes < 2) return nullptr;
    const std::string id = journal::run_id(
        fmt::format("{} {} {}", purpose, getuid(), job.reach == Job::Reach::job ? job.identity : ""));
    auto group = std::make_unique<ProcessGroup>(fmt::format("{}/.rankscope-scratch-{}", parent, id), job.rank,
                                                processes);
    group->handshake();
    return group;
}

ProcessGroup::ProcessGroup(std::string directory, uint32_t process, uint32_t processes)
    : directory_(std::move(directory)), process_(process), processes_(processes) {}

ProcessGroup::~ProcessGroup() {
    std::error_code ignored;
    if (process_ == 0) {
        fs::remove_all(directory_, ignored);
    } else if (!has_left_) {
        publish(path("failed", 0), "");
    }
}

std::string ProcessGroup::path(std::string_view name, uint32_t process) const {
    return fmt::format("{}/{}.{}", directory_, name, process);
}

// A killed job may have left a directory of this name. So the leader clears it, and each of the others
// trusts it only once the leader has answered its random token.
void ProcessGroup::handshake() {
    const auto deadline = std::chrono::steady_clock::now() + timeout;
    const auto refuse_if_late = [&](uint32_t absent) {
        if (std::chrono::steady_clock::now() < deadline) return false;
        throw std::runtime_error(
            fmt::format("process {} of {} did not come to {} within {} s; give --scratch a directory that "
                        "all hosts share, or --alone to work without the others",
                        absent, processes_, directory_, timeout.count()));
    };
    if (process_ != 0) {
        const std::string token = "welcome-" + journal::random_name();
        poll_until([&] {
            if (fs::exists(path(token, process_))) return true;
            publish(path("hello", process_), token);
            return refuse_if_late(0);
        });
        return;
    }
    std::error_code ignored;
    fs::remove_all(directory_, ignored);
    if (mkdir(directory_.c_str(), 0700) != 0 && errno != EEXIST) {
        throw std::runtime_error(
            fmt::format("cannot create {}: {}; give --scratch a directory that all hosts share", directory_,
                        std::strerror(errno)));
    }
    for (uint32_t other = 1; other < processes_; ++other) {
        poll_until([&] { return fs::exists(path("hello", other)) || refuse_if_late(other); });
        publish_or_throw(path(await(path("hello", other)), other), "");
    }
}

std::string ProcessGroup::await(const std::string& file) const {
    poll_until([&] {
        if (fs::exists(file)) return true;
        if (fs::exists(path("failed", 0)) || !fs::exists(directory_)) {
            throw std::runtime_error("another process of this analysis failed");
        }
        return false;
    });
    return journal::File::open(file, O_RDONLY).read_all();
}

void ProcessGroup::all_gather(std::string_view mine, const std::function<void(std::string_view)>& take) {
    const std::string name = fmt::format("round-{}", round_++);
    publish_or_throw(path(name, process_), mine);
    for (uint32_t other = 0; other < processes_; ++other) take(await(path(name, other)));
}

void ProcessGroup::leave() {
    has_left_ = true;
    if (process_ != 0) return publish_or_throw(path("done", process_), "");
    for (uint32_t other = 1; other < processes_; ++other) await(path("done", other));
}

}  // namespace rankscope::report
