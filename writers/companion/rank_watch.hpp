#pragma once

#include "writers/journal/local_journal.hpp"

namespace rankscope::companion {

// A thread that never touches the output directory, so that it goes on when the file system does not. It
// notes until when the traced process runs. After that it lets the job end if the thread that made it is
// stuck.
class RankWatch {
public:
    // It must live until the companion exits.
    RankWatch(const journal::LocalJournal& local, pid_t process, const journal::File& socket);

    // Notes that the process is running now, if it is.
    void look();
    // Becomes readable once the process has exited or died.
    const journal::File& end() const { return end_; }

private:
    bool has_ended() const;
    void wait_for_end();
    void wait_for_stall(clockid_t main_threads_clock) const;

    const journal::LocalJournal& local_;
    journal::Control& control_;
    pid_t process_;
    const journal::File& socket_;
    journal::File end_;
    std::atomic<bool> was_running_ = true;
};

// Tells the process how much of its CPU time the companion has taken.
void note_cpu_time(journal::Control& control);

}  // namespace rankscope::companion
