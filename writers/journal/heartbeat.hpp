#pragma once

// The last moment at which a process is known to have been running. Its converter writes that into NAME.live,
// after the ProcessHeader.

#include <chrono>

#include "writers/journal/file.hpp"

namespace rankscope::journal {

struct Heartbeat {
    static constexpr uint64_t offset = 512;
    uint64_t monotonic_ns;
    uint64_t complement;  // tells a beat from zeros and from damage

    static void write(const File& live) try {
        const uint64_t now =
            std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
        live.write_at(offset, bytes_of(Heartbeat{now, ~now}));
    } catch (const std::system_error&) {
        // The run then seems to end at its last record.
    }

    // 0 if there is none.
    static uint64_t read(const File& live) {
        Heartbeat beat{};
        live.read_at(offset, &beat, sizeof beat);
        return beat.complement == ~beat.monotonic_ns ? beat.monotonic_ns : 0;
    }
};

}  // namespace rankscope::journal
