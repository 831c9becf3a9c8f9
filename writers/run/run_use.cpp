#include "writers/run/run_use.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace rankscope::journal {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using std::chrono::steady_clock;
using Verdict = Observer::Verdict;
namespace {

class Backoff {
public:
    void wait() { std::this_thread::sleep_for(std::exchange(pause_, std::min(2 * pause_, 250ms))); }

private:
    std::chrono::milliseconds pause_ = 1ms;
};

// Of two that find the holder dead, the slower must not remove the lock that the quicker has taken since. So
// only one removes it, unless that one is killed just then.
void break_lock(const RunDirectory& run, const Heartbeat& holder, steady_clock::duration dead_for) {
    const std::string flag =
        fmt::format("broken-{}-{}", holder.wall_ns.value, dead_for / Heartbeat::longest_silence);
    if (run.raise_flag(flag) || errno != EEXIST) remove(run.lock());
}

File enter(const RunDirectory& run, const std::string& name, RunLock::Deadline deadline) {
    const fs::path presence = run.users() / name;
    if (File file = File::try_open(presence, O_WRONLY | O_CREAT)) return file;
    if (errno != ENOENT && errno != ESTALE) throw_errno(run.path());
    const RunLock lock(run, deadline);
    for (;;) {
        if (mkdir(run.users().c_str(), 0777) == 0) run.remove_leftovers();
        // The last of the earlier users may be removing the directory just now.
        if (File file = File::try_open(presence, O_WRONLY | O_CREAT)) return file;
        if ((errno != ENOENT && errno != ESTALE) || !exists(run.lock())) throw_errno(run.path());
    }
}

}  // namespace

RunLock::Deadline companions_deadline() {
    return steady_clock::now() + 1min;
}

RunLock::RunLock(RunDirectory run, Deadline deadline) : run_(std::move(run)) {
    Observer observer;
    steady_clock::time_point seen_alive = steady_clock::now();
    for (Backoff backoff;; backoff.wait()) {
        if (File file = File::try_open(run_.lock(), O_WRONLY | O_CREAT | O_EXCL)) {
            presence_.emplace(std::move(file));
            return;
        }
        if (errno != EEXIST) throw_errno(run_.path());
        const std::optional<Heartbeat> holder = Heartbeat::read(run_.lock());
        if (!holder || observer.judge(run_.lock(), *holder) != Verdict::dead) {
            seen_alive = steady_clock::now();
        } else {
            break_lock(run_, *holder, steady_clock::now() - seen_alive);
        }
        if (steady_clock::now() > deadline) throw std::runtime_error("another process keeps the run locked");
    }
}

RunLock::~RunLock() {
    if (!presence_) return;
    presence_.reset();
    unlink(run_.lock().c_str());
}

bool RunLock::has_run_alone() const {
    // A host may remember that the directory was absent, but it must ask the server to make one.
    mkdir(run_.users().c_str(), 0777);
    return rmdir(run_.users().c_str()) == 0 || errno == ENOENT;
}

void RunLock::remove_journals() {
    presence_.reset();
    run_.remove_journals();
}

RunUse::RunUse(std::function<RunDirectory()> locate, const RunDirectory& run, std::string name,
               pid_t application)
    : name_(std::move(name)) {
    const auto deadline = [application] {
        return application != 0 ? companions_deadline() : RunLock::Deadline::max();
    };
    presence_.emplace(
        enter(run, name_, deadline()), application,
        [this, deadline, locate = std::move(locate)] { return enter(locate(), name_, deadline()); });
}

bool RunUse::leave(const RunDirectory& run) {
    presence_.reset();
    // On a network, a file that is removed while someone reads it stays in its directory for a while.
    const fs::path outside = run.staging_path(name_ + "-left");
    const bool is_moved = rename((run.users() / name_).c_str(), outside.c_str()) == 0;
    unlink((is_moved ? outside : run.users() / name_).c_str());
    return rmdir(run.users().c_str()) == 0;
}

std::unique_ptr<RunLock> take_over(const RunDirectory& run, Observer& observer) {
    for (Backoff backoff;; backoff.wait()) {
        bool is_in_use = false;
        std::error_code none;
        for (const fs::path& presence :
             std::vector<fs::path>(fs::directory_iterator(run.users(), none), {})) {
            const Verdict verdict = observer.look_at(presence);
            if (verdict == Verdict::recording) return nullptr;
            if (verdict == Verdict::dead) remove(presence);
            is_in_use = is_in_use || verdict != Verdict::dead;
        }
        if (is_in_use) continue;
        auto lock = std::make_unique<RunLock>(run, RunLock::Deadline::max());
        if (lock->has_run_alone()) return lock;
        if (errno != ENOTEMPTY && errno != EEXIST) throw_errno(run.users());
    }
}

}  // namespace rankscope::journal
