#pragma once

// A process is alive by its heartbeat, and dead only by proof or by long silence. Proof is to be had on its
// own host alone.

#include <map>

#include "writers/run/presence.hpp"
#include "writers/run/run_directory.hpp"

namespace rankscope::journal {

// Judges Presence files. It remembers what it saw in them, so that hosts' clocks need not agree.
class Observer {
public:
    enum class Verdict { dead, undecided, finishing, recording };

    // A file that is gone counts as dead.
    Verdict look_at(const std::filesystem::path& presence);
    Verdict judge(const std::filesystem::path& presence, const Heartbeat& heartbeat);

private:
    struct Sighting {
        uint64_t wall_ns;
        std::chrono::steady_clock::time_point since;
        bool has_changed;
    };
    std::map<std::filesystem::path, Sighting> sightings_;
};

// Whether any process of the application still runs. If companions were killed on another host, this waits
// until their silence is long enough.
bool is_running(const RunDirectory& run);

// For a new run that wants the same directory. It does not wait, and looks at a few processes only.
bool is_surely_over(const RunDirectory& run);

}  // namespace rankscope::journal
