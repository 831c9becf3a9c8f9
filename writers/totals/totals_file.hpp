#pragma once

// DIR/traces.totals: the samples of a run, and its totals where the trace does not hold all of it.
// Regions, calling contexts, locations and ticks are those of the archive beside it.

#include <filesystem>
#include <optional>

#include "writers/journal/codec/codec.hpp"
#include "writers/journal/file.hpp"
#include "writers/run/archive_files.hpp"

namespace rankscope::totals {

// A boundary: the Enter or the Leave of a call, which is given by its index.
using Point = uint32_t;
inline constexpr uint32_t none = UINT32_MAX;  // also the point before the first boundary, and after the last
constexpr Point enter_point(uint32_t call) {
    return 2 * call;
}
constexpr Point leave_point(uint32_t call) {
    return 2 * call + 1;
}
constexpr uint32_t call_at(Point point) {
    return point / 2;
}
constexpr bool is_leave(Point point) {
    return point % 2 != 0;
}

struct Amount {
    uint64_t count = 0;
    uint64_t bytes = 0;
    auto fields() { return std::tie(count, bytes); }

    void add(uint64_t more_bytes) { *this += {1, more_bytes}; }
    void operator+=(const Amount& more) {
        count += more.count;
        bytes += more.bytes;
    }
};

enum class Volume : uint8_t { collective, put, get, atomic, file_read, file_write };

// Moves every second time to the front.
inline void thin_out(std::vector<uint64_t>& times) {
    for (size_t index = 0; 2 * index < times.size(); ++index) times[index] = times[2 * index];
}

// What all calls at one site came to.
struct CallSums {
    uint64_t calls = 0;
    uint64_t ticks = 0;  // with all that is nested in them
    Amount messages;     // sent
    Volume volume = Volume::collective;
    Amount moved;  // in the way that `volume` says; for a collective, the bytes sent
    // Entry n is when call n * stride() began, which shows how the time steps change. Entries beyond the last
    // call mean nothing. They stay, so that the size of a profile does not depend on the length of the run.
    std::vector<uint64_t> times;
    uint8_t halvings = 0;
    auto fields() { return std::tie(calls, ticks, messages, volume, moved); }
    auto fields_since_2() { return std::tie(times, halvings); }

    uint64_t stride() const { return uint64_t{1} << halvings % 64; }
    void count_call(uint64_t time) {
        constexpr size_t most_times = 64;
        const uint64_t number = calls++;
        if ((number & (stride() - 1)) != 0) return;
        for (; number / stride() >= most_times; ++halvings) thin_out(times);
        times.resize(std::max(times.size(), number / stride() + 1));
        times[number / stride()] = time;
    }
};

struct Call {
    uint32_t region;
    uint32_t context;
    CallSums sums;
    auto fields() { return std::tie(region, context, sums); }
};

// Which times between two boundaries are summed together. Each moment of a location is in one segment.
struct SegmentKey {
    enum Kind : uint8_t {
        outside_teams,
        in_team,
        forking,     // from a master's fork until its team begins
        unmeasured,  // outside any call while MPI calls were not being recorded
        idle,        // a worker between teams; its counters include the end of its closing barriers
        tracer,      // the tracer's own work, which is taken out of the segments that it interrupts
    };
    Point from = none;
    Point to = none;
    uint32_t inside = none;  // the innermost call that is open
    Kind kind = outside_teams;
    bool outside_focus =
        false;  // on the thread that started MPI: up to MPI_Init's return, or in MPI_Finalize and on
    uint32_t phase = none;  // the call that is the innermost named phase
    auto fields() { return std::tie(from, to, inside, kind, outside_focus); }
    auto fields_since_2() { return std::tie(phase); }
    auto operator<=>(const SegmentKey&) const = default;
};

// Format 1's. The context's outermost frame is the function that was running, and the others are inlined into
// it.
struct Samples {
    uint32_t context;  // `none` for code of the MPI library, the OpenMP runtime or the tracer
    uint64_t count;
    auto fields() { return std::tie(context, count); }
};

struct Segment {
    SegmentKey key;
    uint64_t count = 0;
    uint64_t ticks = 0;
    std::vector<double> counters;  // as the location lists them
    std::vector<Samples> samples;
    auto fields() { return std::tie(key, count, ticks, counters, samples); }
};

struct Traffic {
    uint32_t call;
    uint32_t receiver;  // a world rank
    Amount amount;
    auto fields() { return std::tie(call, receiver, amount); }
};

struct FileAmount {
    uint64_t ticks = 0;
    uint64_t read_bytes = 0;
    uint64_t written_bytes = 0;
    auto fields() { return std::tie(ticks, read_bytes, written_bytes); }

    void operator+=(const FileAmount& more) {
        ticks += more.ticks;
        read_bytes += more.read_bytes;
        written_bytes += more.written_bytes;
    }
};

struct FileUse {
    uint32_t call;
    uint32_t file;  // the archive's
    FileAmount amount;
    auto fields() { return std::tie(call, file, amount); }
};

struct Location {
    uint64_t id = 0;
    // If not, the trace is whole, and all that is set here is the samples, with their segments' keys and
    // their calls' regions and contexts.
    bool has_totals = false;
    uint64_t sample_period_ns = 0;  // of CPU time in user mode; 0 if none were taken
    uint64_t lost_samples = 0;
    uint64_t first = 0;  // these four are times
    uint64_t last = 0;
    uint64_t init_end = 0;        // or 0
    uint64_t finalize_begin = 0;  // or 0
    std::vector<std::string> counters;
    std::vector<Call> calls;
    std::vector<Segment> segments;
    std::vector<Traffic> traffic;
    std::vector<Amount> sizes;  // entry n has the messages whose size needs n bits
    auto fields() {
        return std::tie(id, has_totals, sample_period_ns, lost_samples, first, last, init_end, finalize_begin,
                        counters, calls, segments, traffic, sizes);
    }

    std::string samples;  // encoded LocationSamples
    std::vector<FileUse> files;
    auto fields_since_2() { return std::tie(samples, files); }
};

class FileWriter {
public:
    explicit FileWriter(const std::filesystem::path& path);
    void add(Location location);
    void finish();

private:
    void append(std::string_view bytes);

    journal::File file_;
    uint64_t size_ = 0;
};

// Opening finds the locations, which several threads may then read at once. A file that is damaged, or of
// another version, is an error that names it.
class FileReader {
public:
    explicit FileReader(const std::filesystem::path& path);

    // Nothing for a rank that is missing. Indices within it have been checked.
    std::optional<Location> read(uint64_t id) const;

private:
    struct Entry {
        uint64_t id;
        uint64_t offset;
        uint32_t size;
        uint32_t checksum;
    };

    [[noreturn]] void refuse() const;

    std::filesystem::path path_;
    journal::File file_;
    uint32_t version_;
    std::vector<Entry> entries_;
};

}  // namespace rankscope::totals
