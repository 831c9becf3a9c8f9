#include <fmt/compile.h>
#include <fmt/format.h>

#include "tools/report/formats/formats.hpp"
#include "tools/report/formats/json/json_report.hpp"
#include "tools/report/model/words.hpp"
#include "tools/report/read/reader.hpp"
#include "tools/report/terminal/progress.hpp"

namespace rankscope::report {
namespace {

// At about 100 bytes for each, more would not fit in a browser.
constexpr double most_events = 20e6;

// Writes records in the JSON form of the Trace Event Format. There are millions, so all that does not change
// from one to the next is formatted once.
class TraceFile {
public:
    TraceFile(const Definitions& definitions, std::ostream& out) : definitions_(definitions), out_(out) {
        for (const Location& location : definitions.locations) {
            // Perfetto takes id 0 for the kernel's idle task, and wants a thread's id to be unique.
            const size_t process = location.rank + 1;
            const size_t thread = location.thread == 0 ? process : definitions.ranks + 1 + threads_.size();
            threads_.push_back(fmt::format(R"("pid":{},"tid":{})", process, thread));
        }
        out_ << R"({"displayTimeUnit":"ns","traceEvents":[)";
    }

    // `name` is JSON. `rest` is further members, each after a comma.
    void write(char phase, uint32_t location, Ticks time, std::string_view name, std::string_view rest = "") {
        constexpr size_t most_other_bytes = 64;
        const std::string_view thread = threads_[location];
        const size_t room = thread.size() + name.size() + rest.size() + most_other_bytes;
        if (used_ + room > buffer_.size()) [[unlikely]] {
            flush();
            buffer_.resize(std::max(buffer_.size(), room));
        }
        const uint64_t ns =
            std::llround(definitions_.seconds(time - std::min(time, definitions_.begin)) * 1e9);
        char* at = buffer_.data() + used_;
        const auto put = [&](std::string_view text) { at = std::copy(text.begin(), text.end(), at); };
        if (std::exchange(begun_, true)) *at++ = ',';
        put("\n{\"ph\":\"");
        *at++ = phase;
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
        used_ = at - buffer_.data();
    }
    void close() {
        flush();
        out_ << "\n]}\n";
    }

private:
    void flush() { out_.write(buffer_.data(), static_cast<std::streamsize>(std::exchange(used_, 0))); }

    const Definitions& definitions_;
    std::ostream& out_;
    std::vector<std::string> threads_;  // by location
    std::vector<char> buffer_ = std::vector<char>(size_t{1} << 18);
    size_t used_ = 0;
    bool begun_ = false;
};

// Names as JSON, made once.
struct Names {
    explicit Names(const Definitions& definitions) : counters(definitions.counter_columns) {
        for (const Region& region : definitions.regions) regions.push_back(to_text(region.name));
        for (const Site& site : definitions.sites)
            site_arguments.push_back(R"(,"args":{"site":)" + to_text(words::place(site.place)) + "}");
        for (const Counter& counter : definitions.counters) {
            if (counter.column != none) counters[counter.column] = counter.name;
        }
    }

    std::vector<std::string> regions;
    std::vector<std::string> site_arguments;
    std::vector<std::string> counters;
};

class LocationExport {
public:
    LocationExport(const Plan& plan, const Names& names, TraceFile& file, uint32_t location)
        : plan_(plan), names_(names), file_(file), location_(location) {
        for (const std::string& counter : names.counters) {
            tracks_.push_back(
                {to_text(fmt::format("{} (thread {})", counter, plan.definitions.locations[location].thread)),
                 NAN});
        }
    }

    void enter(Ticks time, const OTF2_AttributeList* attributes, uint32_t region) {
        open(time, plan_.definitions.region_ids.at(region), call_details(plan_.definitions, attributes));
    }
    void context_enter(Ticks time, uint32_t context, uint32_t) {
        const Site& site = plan_.definitions.sites[plan_.definitions.context_ids.at(context)];
        open(time, site.region, {site.caller, 1});
    }
    // Slices must nest, so a task that ends out of order ends the innermost one.
    void leave(Ticks time, uint32_t) {
        last_ = time;
        if (stack_.empty()) return;
        if (time >= plan_.chosen.begin) begin_slices();
        if (begun_ == stack_.size()) {
            file_.write('E', location_, plan_.chosen.clamp(time), names_.regions[stack_.back().region]);
            --begun_;
        }
        stack_.pop_back();
    }
    void metric(Ticks time, uint32_t metric, uint8_t count, const OTF2_Type* types,
                const OTF2_MetricValue* values) {
        const auto& members = plan_.definitions.members_of(metric, count);
        for (size_t index = 0; index < count; ++index) {
            const double value = types[index] == OTF2_TYPE_DOUBLE
                                     ? values[index].floating_point
                                     : static_cast<double>(values[index].signed_int);
            if (members[index].column == none || !plan_.chosen.holds(time) || !std::isfinite(value)) continue;
            Track& track = tracks_[members[index].column];
            if (std::exchange(track.value, value) == value) continue;
            char text[64];
            const char* end = fmt::format_to(text, FMT_COMPILE(R"(,"args":{{"value":{}}})"), value);
            file_.write('C', location_, time, track.name, std::string_view(text, end - text));
        }
    }
    void finish() {
        while (!stack_.empty()) leave(last_, 0);
    }

private:
    struct OpenCall {
        Ticks begin;
        uint32_t region;
        CallDetails details;
    };
    struct Track {
        std::string name;
        double value;
    };

    void open(Ticks time, uint32_t region, CallDetails details) {
        stack_.push_back({last_ = time, region, details});
        if (time >= plan_.chosen.begin) begin_slices();
    }

    // A call that began before the chosen stretch is written once it is known to reach into it.
    void begin_slices() {
        for (; begun_ < stack_.size() && stack_[begun_].begin <= plan_.chosen.end; ++begun_) {
            const auto& [begin, region, details] = stack_[begun_];
            std::string_view arguments;
            if (details.site != none) arguments = names_.site_arguments[details.site];
            file_.write(
                'B', location_, plan_.chosen.clamp(begin), names_.regions[region],
                details.calls == 1 ? arguments : std::string_view(with_calls(arguments, details.calls)));
        }
    }

    static std::string with_calls(std::string_view arguments, uint64_t calls) {
        if (arguments.empty()) return fmt::format(R"(,"args":{{"calls":{}}})", calls);
        arguments.remove_suffix(1);
        return fmt::format(R"({},"calls":{}}})", arguments, calls);
    }

    const Plan& plan_;
    const Names& names_;
    TraceFile& file_;
    uint32_t location_;
    std::vector<OpenCall> stack_;
    size_t begun_ = 0;
    Ticks last_ = 0;
    std::vector<Track> tracks_;
};

void write_locations(const Plan& plan, TraceFile& file) {
    const EventCallbacks on;
    ON_EVENT(on, Enter, &LocationExport::enter);
    ON_EVENT(on, Leave, &LocationExport::leave);
    ON_EVENT(on, CallingContextEnter, &LocationExport::context_enter);
    ON_EVENT(on, CallingContextLeave, &LocationExport::leave);
    ON_EVENT(on, Metric, &LocationExport::metric);
    const Definitions& definitions = plan.definitions;
    const Names names(definitions);
    Progress progress("Writing the trace", definitions.events());
    for (uint32_t index = 0; index < definitions.locations.size(); ++index) {
        const Location& location = definitions.locations[index];
        if (location.thread == 0) {
            file.write('M', index, 0, R"("process_name")",
                       fmt::format(R"(,"args":{{"name":"rank {}"}})", location.rank));
        }
        file.write('M', index, 0, R"("thread_name")",
                   fmt::format(R"(,"args":{{"name":"thread {}"}})", location.thread));
        LocationExport visitor(plan, names, file, index);
        read_events(definitions, location, on, &visitor, [&](uint64_t read) { progress.advance(read); });
        visitor.finish();
    }
}

}  // namespace

void write_perfetto(const Plan& plan, const Table<Message>& messages, std::ostream& out) {
    TraceFile file(plan.definitions, out);
    write_locations(plan, file);
    const Ticks nanosecond = std::ceil(plan.definitions.ticks_per_second / 1e9);
    uint64_t flow = 0;
    messages.for_each([&](const Message& message) {
        // An arrow attaches to the slices around its ends, so these must lie inside their calls.
        const Ticks sent = message.sent + nanosecond;
        char text[64];
        const std::string_view rest(
            text, fmt::format_to(text, FMT_COMPILE(R"(,"cat":"mpi","id":{},"bp":"e")"), ++flow));
        file.write('s', message.sender, sent, R"("message")", rest);
        file.write('f', message.receiver, std::max(sent, message.received - nanosecond), R"("message")",
                   rest);
    });
    file.close();
}

void check_exportable(const Plan& plan) {
    const Definitions& definitions = plan.definitions;
    if (definitions.mode == Definitions::Mode::profile)
        throw std::runtime_error("an export needs a trace, and this run has only a profile");
    const double share = ratio(plan.span.length(), definitions.end - definitions.begin);
    const double events = share * static_cast<double>(definitions.events());
    if (events <= most_events) return;
    throw std::runtime_error(fmt::format(
        "about {} events are more than the {} that an export holds; choose up to {} with --from and --to",
        words::number(events), words::number(most_events),
        words::duration(definitions.seconds(plan.span.length()) * most_events / events)));
}

}  // namespace rankscope::report
