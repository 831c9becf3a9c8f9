#pragma once

#include <functional>
#include <map>

#include "preload/runtime/mutex.hpp"
#include "writers/journal/local_journal.hpp"
#include "writers/run/companion_messages.hpp"

namespace rankscope {

// The process that stores this one's journal, notes until when it lives, and writes its share of the archive.
// It keeps the file system, OTF2 and libdw away from the application, and outlives it. No wait for it is
// without a limit, and if it is killed, another takes its place.
class Companion {
public:
    struct Refusal : std::runtime_error {
        explicit Refusal(const messages::Welcome& welcome)
            : runtime_error(welcome.failure), cause(welcome.cause) {}
        std::string cause;
    };

    // Throws if it cannot be started, and a Refusal if it finds no place for the run.
    Companion(journal::LocalJournal& local, messages::Start start);

    // Empty if the file system was too slow for an answer.
    const messages::Welcome& welcome() const { return welcome_; }

    void wake();
    void ask_for_copy();
    void replace_if_killed();
    // 0 for the first process of the run that raises the flag, EEXIST for the others, or what went wrong.
    int raise_flag(const std::string& name);
    // The same for a thread that is in a hurry. If the answer takes over a millisecond, `answered` gets it in
    // some later call.
    void raise_flag_soon(const std::string& name, std::function<void(int)> answered);

    // For the samples: from now on, the calling thread has that location.
    void tell_location(uint32_t location);
    void set_master(uint32_t location) { control_.master = location; }
    // In ticks, or 0. The latest few samples have not been seen yet.
    uint64_t last_sampled_in_mpi(uint32_t location) const {
        return location < control_.sampled_in_mpi.size() ? control_.sampled_in_mpi[location].load() : 0;
    }

    // From here on the archive gets written even if this process ends without running its exit handlers.
    void announce_end();
    // Waits until it has done so. Throws if it does not.
    void finish();
    // For a forked child.
    void abandon() { socket_ = {}; }

private:
    void start();
    template <typename Message>
    bool send(const Message& message);
    // False if none has come.
    bool take_answer(int timeout_ms);

    journal::LocalJournal& local_;
    journal::Control& control_;
    messages::Start start_;
    messages::Welcome welcome_;
    Mutex mutex_;
    Mutex bindings_mutex_;
    journal::GuardedFile socket_;
    int starts_ = 0;
    bool has_closed_ = false;
    bool is_slow_ = false;  // the latest question has not been answered yet
    std::optional<messages::Welcome> newest_welcome_;
    std::optional<messages::FlagRaised> newest_flag_;
    std::map<std::string, std::function<void(int)>> unanswered_flags_;
};

}  // namespace rankscope
