#include <fmt/compile.h>
#include <fmt/format.h>

#include "tools/report/formats/json/json_report.hpp"
#include "tools/report/formats/perfetto/trace_file.hpp"
#include "tools/report/model/words.hpp"

namespace rankscope::report {
namespace {

// The JSON form of the Trace Event Format. There are millions of records, so all that does not change from
// one to the next is formatted once.
class JsonTrace : public TraceFile {
public:
    JsonTrace(const Definitions& definitions, std::ostream& out) : TraceFile(definitions, out) {
        for (uint32_t location = 0; location < definitions.locations.size(); ++location)
            threads_.push_back(
                fmt::format(R"("pid":{},"tid":{})", process_id(location), thread_id(location)));
        for (const Region& region : definitions.regions) regions_.push_back(to_text(region.name));
        for (const Site& site : definitions.sites)
            site_arguments_.push_back(R"(,"args":{"site":)" + to_text(words::place(site.place)) + "}");
        write_bytes(R"({"displayTimeUnit":"ns","traceEvents":[)");
    }

    void begin_location(uint32_t location) override {
        location_ = location;
        const Location& where = definitions_.locations[location];
        if (where.thread == 0)
            write('M', location, 0, R"("process_name")",
                  fmt::format(R"(,"args":{{"name":"rank {}"}})", where.rank));
        write('M', location, 0, R"("thread_name")",
              fmt::format(R"(,"args":{{"name":"thread {}"}})", where.thread));
        tracks_.clear();
        for (uint32_t column = 0; column < definitions_.counter_columns; ++column)
            tracks_.push_back(to_text(track_name(location, column)));
    }
    void begin_slice(Ticks time, uint32_t region, CallDetails details) override {
        std::string_view arguments;
        if (details.site != none) arguments = site_arguments_[details.site];
        write('B', location_, time, regions_[region],
              details.calls == 1 ? arguments : std::string_view(with_calls(arguments, details.calls)));
    }
    void end_slice(Ticks time, uint32_t region) override { write('E', location_, time, regions_[region]); }
    void count(Ticks time, uint32_t column, double value) override {
        char text[64];
        const char* end = fmt::format_to(text, FMT_COMPILE(R"(,"args":{{"value":{}}})"), value);
        write('C', location_, time, tracks_[column], std::string_view(text, end - text));
    }
    void arrow(const Message& message, uint64_t flow) override {
        char text[64];
        const std::string_view rest(
            text, fmt::format_to(text, FMT_COMPILE(R"(,"cat":"mpi","id":{},"bp":"e")"), flow));
        write('s', message.sender, message.begin, R"("message")", rest);
        write('f', message.receiver, message.end, R"("message")", rest);
    }
    void close() override {
        write_bytes("\n]}\n");
        TraceFile::close();
    }

private:
    static std::string with_calls(std::string_view arguments, uint64_t calls) {
        if (arguments.empty()) return fmt::format(R"(,"args":{{"calls":{}}})", calls);
        arguments.remove_suffix(1);
        return fmt::format(R"({},"calls":{}}})", arguments, calls);
    }

    // `name` is JSON. `rest` is further members, each after a comma.
    void write(char type, uint32_t location, Ticks time, std::string_view name, std::string_view rest = "") {
        constexpr size_t most_other_bytes = 64;
        const std::string_view thread = threads_[location];
        const size_t room = thread.size() + name.size() + rest.size() + most_other_bytes;
        const uint64_t ns = nanoseconds(time);
        char* at = room_for(room);
        const auto put = [&](std::string_view text) { at = std::copy(text.begin(), text.end(), at); };
        if (std::exchange(begun_, true)) *at++ = ',';
        put("\n{\"ph\":\"");
        *at++ = type;
        put("\",");
        put(thread);
        put(",\"ts\":");
        at = fmt::format_to(at, FMT_COMPILE("{}"), ns / 1000);
        // The 1 keeps the leading zeros, and gives its place to the point.
        char* const point = at;
        at = fmt::format_to(at, FMT_COMPILE("{}"), 1000 + ns % 1000);
        *point = '.';
        put(",\"name\":");
        put(name);
        put(rest);
        *at++ = '}';
        written(at);
    }

    std::vector<std::string> threads_;  // by location
    std::vector<std::string> regions_;
    std::vector<std::string> site_arguments_;
    uint32_t location_ = 0;
    std::vector<std::string> tracks_;  // by column
    bool begun_ = false;
};

}  // namespace

std::unique_ptr<TraceFile> open_json_trace(const Definitions& definitions, std::ostream& out) {
    return std::make_unique<JsonTrace>(definitions, out);
}

}  // namespace rankscope::report
