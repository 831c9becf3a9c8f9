#pragma once

// The POSIX and stdio calls on files, and the handles that they refer to.

#include "writers/journal/codec/codec.hpp"

namespace rankscope::journal {

// A file as one descriptor has it open. A later open of the same kind uses the handle again.
struct IoHandleDefinition {
    static constexpr uint8_t kind = 18;
    static constexpr const char* other_files = "(other files)";
    uint32_t id;  // from 1
    std::string path;
    uint8_t mode;  // an OTF2_IoAccessMode
    bool appends;
    bool is_stream;  // of stdio
    auto fields() { return std::tie(id, path, mode, appends, is_stream); }
};

inline constexpr uint32_t no_io_handle = 0;

enum class IoOperation : uint8_t { none, read, write, flush, close };

// The call lasts until its IoEnd. Any other record with a time ends it too, since the thread may be
// cancelled in it, or leave it by longjmp.
struct IoBegin {
    static constexpr uint8_t kind = 56;
    Time time;
    uint32_t site;
    auto fields() { return std::tie(time, site); }
};

struct IoEnd {
    static constexpr uint8_t kind = 57;
    Time time;
    uint32_t site;
    IoOperation operation;
    bool opens;  // or is the first call that is seen on a file that was open
    uint32_t handle;
    uint64_t bytes;
    auto fields() { return std::tie(time, site, operation, opens, handle, bytes); }
};

// Small calls from one site on one handle. A batch is a sequence of these, and their fixed fields grow in
// place until any other record follows.
struct FoldedIo {
    static constexpr uint8_t kind = 58;
    Time time;  // when the first began
    uint32_t site;
    IoOperation operation;
    uint32_t handle;
    bool begins_batch;
    Fixed bytes;
    Fixed calls;
    Fixed ticks_inside;
    Fixed last_return;
    auto fields() {
        return std::tie(time, site, operation, handle, begins_batch, bytes, calls, ticks_inside, last_return);
    }
};

using FileRecords = Kinds<IoBegin, IoEnd, FoldedIo>;

}  // namespace rankscope::journal
