#pragma once

// What a process and its companion send each other over their socket. The rest is in the journal's Control.

#include <optional>

#include "config/python/interpreter.hpp"
#include "writers/journal/codec/codec.hpp"
#include "writers/run/run_claim.hpp"

namespace rankscope::messages {

// The descriptors that the companion starts with, beside the socket as its standard input.
inline constexpr int live_descriptor = 3;
inline constexpr int queue_descriptor = 4;

struct SamplingRequest {
    uint64_t period_ns = 0;      // 0 for no samples
    bool counts_cycles = false;  // the process's clock does
    std::string counters;        // encoded CounterRecipes, for threads without a location
    std::string sampled_event;   // likewise, the terms of an event to take samples on
    python::Interpreter python = {};
    auto fields() { return std::tie(period_ns, counts_cycles, counters, sampled_event, python); }
};

// The first message. Welcome answers it.
struct Start {
    static constexpr uint8_t kind = 0;
    journal::RunRequest run;
    std::string journal_name;
    std::string journal_directory;  // empty for the run's own
    uint32_t pid;
    bool converts;
    SamplingRequest sampling = {};
    auto fields() { return std::tie(run, journal_name, journal_directory, pid, converts, sampling); }
};

struct Welcome {
    static constexpr uint8_t kind = 1;
    std::string directory;
    bool first = false;
    std::string occupied_by;
    std::string journal_directory_problem;
    // Why there is no directory, in full and without what is particular to this rank.
    std::string failure;
    std::string cause;
    bool may_read_memory = false;  // the process's
    auto fields() {
        return std::tie(directory, first, occupied_by, journal_directory_problem, failure, cause,
                        may_read_memory);
    }
};

// There are blocks to store.
struct Wake {
    static constexpr uint8_t kind = 2;
    auto fields() { return std::tie(); }
};

// FlagRaised answers it.
struct RaiseFlag {
    static constexpr uint8_t kind = 3;
    std::string name;
    auto fields() { return std::tie(name); }
};

struct FlagRaised {
    static constexpr uint8_t kind = 4;
    std::string name;
    int32_t error;  // EEXIST if another process was first
    auto fields() { return std::tie(name, error); }
};

// Brings the standard error along, for warnings. By holding that, the companion also keeps the launcher from
// ending before the archive is there.
struct EndIsNear {
    static constexpr uint8_t kind = 5;
    auto fields() { return std::tie(); }
};

// The journal now tells which rank this is, and that should not wait for the next copy.
struct CopyNow {
    static constexpr uint8_t kind = 6;
    auto fields() { return std::tie(); }
};

using Requests = journal::Kinds<Start, Wake, RaiseFlag, EndIsNear, CopyNow>;
using Answers = journal::Kinds<Welcome, FlagRaised>;

// It never waits. False, with errno set, if the message was not sent.
bool send_bytes(const journal::File& socket, std::string bytes, bool with_standard_error);

template <typename Message>
bool send(const journal::File& socket, Message message) {
    return send_bytes(socket, journal::encode(Message::kind, std::move(message)),
                      std::is_same_v<Message, EndIsNear>);
}

// Nothing if the socket has closed. A descriptor that comes along becomes the standard error.
std::optional<std::string> receive(const journal::File& socket);

}  // namespace rankscope::messages
