#pragma once

// Who may change a run: any number of users, who add journals and parts, or one that has it alone, who seals
// it. All of this rests on creating and removing files and directories, which are atomic everywhere.

#include "writers/run/liveness.hpp"

namespace rankscope::journal {

class RunLock {
public:
    using Deadline = std::chrono::steady_clock::time_point;

    // Waits for another holder, unless that is dead. Throws ENOENT if the run has been sealed for good.
    RunLock(RunDirectory run, Deadline deadline);
    RunLock(const RunLock&) = delete;
    ~RunLock();

    // True if the run has no user. None can come while the lock is held.
    bool has_run_alone() const;
    // The lock goes with them.
    void remove_journals();

private:
    RunDirectory run_;
    std::optional<Presence> presence_;
};

class RunUse {
public:
    // `locate` tells where the run is now. `application` is the process whose companion this is.
    RunUse(std::function<RunDirectory()> locate, const RunDirectory& run, std::string name,
           pid_t application = 0);
    RunUse(const RunUse&) = delete;

    void end_recording() { presence_->end_recording(); }
    // True for the last user.
    bool leave(const RunDirectory& run);

private:
    std::string name_;
    std::optional<Presence> presence_;
};

// Waits until all users have left or died. Null if the application turns out to be running.
std::unique_ptr<RunLock> take_over(const RunDirectory& run, Observer& observer);

// A job that waits for its companions must not hang on a process that is stopped.
RunLock::Deadline companions_deadline();

}  // namespace rankscope::journal
