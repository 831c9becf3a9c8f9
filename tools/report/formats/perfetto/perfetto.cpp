#include "tools/report/formats/perfetto/perfetto.hpp"

#include <fmt/format.h>

#include "tools/report/formats/perfetto/trace_file.hpp"
#include "tools/report/model/words.hpp"
#include "tools/report/terminal/progress.hpp"

namespace rankscope::report {
namespace {

// At about 100 bytes for each, more would not fit in a browser.
constexpr double most_json_events = 20e6;

class LocationExport {
public:
    LocationExport(const Plan& plan, TraceFile& file)
        : plan_(plan), file_(file), values_(plan.definitions.counter_columns, NAN) {}

    void enter(Ticks time, const OTF2_AttributeList* attributes, uint32_t region) {
        open(time, plan_.definitions.region_ids.at(region), call_details(plan_.definitions, attributes));
    }
    void context_enter(Ticks time, uint32_t context, uint32_t) {
        const Site& site = plan_.definitions.sites[plan_.definitions.context_ids.at(context)];
        open(time, site.region, {.site = site.caller});
    }
    // Slices must nest, so a task that ends out of order ends the innermost one.
    void leave(Ticks time, uint32_t) {
        last_ = time;
        if (stack_.empty()) return;
        if (time >= plan_.chosen.begin) begin_slices();
        if (begun_ == stack_.size()) {
            file_.end_slice(plan_.chosen.clamp(time), stack_.back().region);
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
            const uint32_t column = members[index].column;
            if (members[index].is_hidden) continue;
            if (std::exchange(values_[column], value) != value) file_.count(time, column, value);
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

    void open(Ticks time, uint32_t region, CallDetails details) {
        stack_.push_back({last_ = time, region, details});
        if (time >= plan_.chosen.begin) begin_slices();
    }

    // A call that began before the chosen time range is written once it is known to reach into it.
    void begin_slices() {
        for (; begun_ < stack_.size() && stack_[begun_].begin <= plan_.chosen.end; ++begun_) {
            const auto& [begin, region, details] = stack_[begun_];
            file_.begin_slice(plan_.chosen.clamp(begin), region, details);
        }
    }

    const Plan& plan_;
    TraceFile& file_;
    std::vector<OpenCall> stack_;
    size_t begun_ = 0;
    Ticks last_ = 0;
    std::vector<double> values_;  // by column
};

void write_locations(const Plan& plan, TraceFile& file) {
    const EventCallbacks on;
    ON_EVENT(on, Enter, &LocationExport::enter);
    ON_EVENT(on, Leave, &LocationExport::leave);
    ON_EVENT(on, CallingContextEnter, &LocationExport::context_enter);
    ON_EVENT(on, CallingContextLeave, &LocationExport::leave);
    ON_EVENT(on, Metric, &LocationExport::metric);
    const Definitions& definitions = plan.definitions;
    Progress progress("Writing the trace", definitions.events());
    for (uint32_t index = 0; index < definitions.locations.size(); ++index) {
        const Location& location = definitions.locations[index];
        file.begin_location(index);
        LocationExport visitor(plan, file);
        read_events(definitions, location, on, &visitor, [&](uint64_t read) { progress.advance(read); });
        visitor.finish();
    }
}

}  // namespace

void write_perfetto(const Analysis& analysis, ExportFormat format, std::ostream& out) {
    const Definitions& definitions = analysis.plan.definitions;
    const auto file = (format == ExportFormat::json ? open_json_trace : open_native_trace)(definitions, out);
    write_locations(analysis.plan, *file);
    const Ticks nanosecond = std::ceil(definitions.ticks_per_second / 1e9);
    uint64_t flow = 0;
    analysis.tables.messages.records().for_each([&](Message message) {
        // An arrow attaches to the slices around its ends, so these must lie inside their calls.
        message.begin += nanosecond;
        message.end = std::max(message.begin, message.end - nanosecond);
        file->arrow(message, ++flow);
    });
    file->close();
}

void check_exportable(const Plan& plan, ExportFormat format) {
    const Definitions& definitions = plan.definitions;
    if (definitions.mode == Definitions::Mode::profile)
        throw std::runtime_error("an export needs a trace, and this run has only a profile");
    const double share = ratio(plan.span.length(), definitions.end - definitions.begin);
    const double events = share * static_cast<double>(definitions.events());
    if (format == ExportFormat::native || events <= most_json_events) return;
    throw std::runtime_error(fmt::format(
        "about {} events are more than the {} that JSON holds; write a .pftrace file, or choose up to {} "
        "with --from and --to",
        words::number(events), words::number(most_json_events),
        words::duration(definitions.seconds(plan.span.length()) * most_json_events / events)));
}

}  // namespace rankscope::report
