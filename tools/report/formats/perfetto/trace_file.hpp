#pragma once

#include <ostream>

#include "tools/report/model/timeline.hpp"
#include "tools/report/read/reader.hpp"

namespace rankscope::report {

// One of the formats that Perfetto opens. It is given each location's events in turn, and then the messages.
class TraceFile {
public:
    TraceFile(const Definitions& definitions, std::ostream& out) : definitions_(definitions), out_(out) {}
    TraceFile(const TraceFile&) = delete;
    TraceFile& operator=(const TraceFile&) = delete;
    virtual ~TraceFile() = default;

    virtual void begin_location(uint32_t location) = 0;
    virtual void begin_slice(Ticks time, uint32_t region, CallDetails details) = 0;
    virtual void end_slice(Ticks time, uint32_t region) = 0;
    virtual void count(Ticks time, uint32_t column, double value) = 0;
    // `flow` numbers the messages from 1.
    virtual void arrow(const Message& message, uint64_t flow) = 0;
    virtual void close() { flush(); }

protected:
    // Perfetto takes id 0 for the kernel's idle task, and wants a thread's id to be unique.
    uint64_t process_id(uint32_t location) const { return definitions_.locations[location].rank + 1; }
    uint64_t thread_id(uint32_t location) const {
        return definitions_.locations[location].thread == 0 ? process_id(location)
                                                            : definitions_.ranks + 1 + location;
    }
    std::string track_name(uint32_t location, uint32_t column) const {
        const auto counter = std::ranges::find(definitions_.counters, column, &Counter::column);
        return (counter != definitions_.counters.end() ? counter->name : "") + " (thread " +
               std::to_string(definitions_.locations[location].thread) + ")";
    }
    uint64_t nanoseconds(Ticks time) const {
        return std::llround(definitions_.seconds(time - std::min(time, definitions_.begin)) * 1e9);
    }

    // Where to write up to `size` bytes. Their end goes to `written`.
    char* room_for(size_t size) {
        if (used_ + size > buffer_.size()) [[unlikely]] {
            flush();
            buffer_.resize(std::max(buffer_.size(), size));
        }
        return buffer_.data() + used_;
    }
    void written(const char* end) { used_ = end - buffer_.data(); }
    void write_bytes(std::string_view bytes) {
        written(std::ranges::copy(bytes, room_for(bytes.size())).out);
    }

    const Definitions& definitions_;

private:
    void flush() { out_.write(buffer_.data(), static_cast<std::streamsize>(std::exchange(used_, 0))); }

    std::ostream& out_;
    std::vector<char> buffer_ = std::vector<char>(size_t{1} << 18);
    size_t used_ = 0;
};

std::unique_ptr<TraceFile> open_json_trace(const Definitions& definitions, std::ostream& out);
std::unique_ptr<TraceFile> open_native_trace(const Definitions& definitions, std::ostream& out);

}  // namespace rankscope::report
