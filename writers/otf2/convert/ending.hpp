#pragma once

#include "writers/journal/journal_reader.hpp"

namespace rankscope::otf2 {

// What a process that was cut short had left open. It is kept in a file beside the process's part.
struct Ending {
    struct Request {
        uint32_t communicator;
        int32_t peer;  // as in journal::Awaited
        int32_t tag;   // negative for any
        bool is_send;
        uint64_t bytes;
        auto fields() { return std::tie(communicator, peer, tag, is_send, bytes); }
        auto operator<=>(const Request&) const = default;
    };

    std::vector<Request> requests;
    bool has_heartbeat = false;  // else it may have lived long after its last record
    auto fields() { return std::tie(requests, has_heartbeat); }

    enum class Records { all, newest };
    static Ending read(const std::filesystem::path& journal_stem, Records records);

    void save_beside(const std::filesystem::path& part) &&;
    // An empty one if it is missing or damaged.
    static Ending load_beside(const std::filesystem::path& part);
};

}  // namespace rankscope::otf2
