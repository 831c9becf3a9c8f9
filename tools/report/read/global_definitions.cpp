#include "tools/report/read/definition_steps.hpp"

#include <fmt/format.h>

#include <tuple>

#include "config/system/symbols/module_kinds.hpp"
#include "config/system/symbols/names.hpp"
#include "tools/report/read/rank_collector.hpp"
#include "tools/report/read/script_functions.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::report {
namespace {

// Collects the definitions of the clock, the code and the counters.
class Collector {
public:
    Collector(Definitions& definitions, Strings& strings) : out_(definitions), strings_(strings) {}

    void clock(uint64_t resolution, uint64_t offset, uint64_t length, uint64_t) {
        out_.ticks_per_second = static_cast<double>(resolution);
        out_.begin = offset;
        out_.end = offset + std::min(length, UINT64_MAX - offset);
    }
    void string(uint32_t id, const char* text) { strings_[id] = text; }
    void attribute(uint32_t id, uint32_t name, uint32_t, OTF2_Type type) {
        events_name_lines_ = events_name_lines_ || type == OTF2_TYPE_SOURCE_CODE_LOCATION;
        if (strings_[name] == otf2::names::folded_calls) out_.folded_calls_attribute = id;
        if (strings_[name] == otf2::names::collective_number) out_.collective_number_attribute = id;
        if (strings_[name] == otf2::names::not_read) out_.not_read_attribute = id;
        if (!out_.is_own()) return;
        if (strings_[name] == otf2::names::phase) out_.phase_attribute = id;
        if (strings_[name] == otf2::names::communicator) out_.communicator_attribute = id;
        if (strings_[name] == otf2::names::sources) out_.sources_attribute = id;
        if (strings_[name] == otf2::names::destinations) out_.destinations_attribute = id;
    }
    void node_property(uint32_t, uint32_t name, OTF2_Type type, OTF2_AttributeValue value) {
        if (type == OTF2_TYPE_STRING && strings_[name].starts_with(otf2::names::counter_prefix)) {
            out_.further_counter_entries.push_back(strings_[value.stringRef]);
        }
    }
    void region(uint32_t id, uint32_t name, uint32_t, uint32_t, OTF2_RegionRole role, OTF2_Paradigm paradigm,
                OTF2_RegionFlag, uint32_t file, uint32_t line, uint32_t) {
        out_.region_ids.add(id, out_.regions.size());
        out_.regions.push_back(classify_region(strings_[name], role, paradigm, out_));
        // rankscope writes a call's path and a thread's end as regions only for the sake of other readers.
        if ((paradigm == OTF2_PARADIGM_SAMPLING || role == OTF2_REGION_ROLE_ARTIFICIAL) && out_.is_own())
            out_.regions.back().role = Role::for_viewers;
        if (line != 0 && !strings_[file].empty()) out_.regions.back().place = {strings_[file], line, "", ""};
    }
    void source(uint32_t id, uint32_t file, uint32_t line) { lines_[id] = {file, line}; }
    void context(uint32_t id, uint32_t region, uint32_t source, uint32_t parent) {
        Site site;
        if (const auto line = lines_.find(source); line != lines_.end()) site = site_at(line->second);
        site.region = out_.region_ids.at(region);
        site.place.function = out_.regions[site.region].name;
        site.caller = out_.context_ids.find(parent);
        out_.context_ids.add(id, out_.sites.size());
        out_.sites.push_back(site);
    }
    void context_property(uint32_t id, uint32_t name, OTF2_Type type, OTF2_AttributeValue value) {
        Site& site = out_.sites[out_.context_ids.at(id)];
        if (type == OTF2_TYPE_STRING && strings_[name] == otf2::names::code_module) {
            site.module = value.stringRef;
            site.is_in_library = is_common_library(symbols::file_name(strings_[value.stringRef])) ||
                                 is_installed_with_python(strings_[value.stringRef]);
        }
        if (type == OTF2_TYPE_STRING && strings_[name] == otf2::names::code_build_id) {
            is_in_script_.resize(out_.sites.size());
            is_in_script_[out_.context_ids.at(id)] =
                strings_[value.stringRef].starts_with(symbols::script_prefix);
        }
        Place& place = site.place;
        if (place.line != 0) return;
        const std::string text =
            type == OTF2_TYPE_STRING ? strings_[value.stringRef] : fmt::format("{:#x}", value.uint64);
        if (strings_[name] == otf2::names::code_module) place.address.insert(0, symbols::file_name(text));
        if (strings_[name] == otf2::names::code_offset) place.address += "+" + text;

        CodeAddress& code = out_.code_without_lines[out_.context_ids.at(id)];
        if (strings_[name] == otf2::names::code_module) code.module = text;
        if (strings_[name] == otf2::names::code_build_id) code.build_id = text;
        if (strings_[name] == otf2::names::code_offset) code.offset = value.uint64;
    }
    void file(uint32_t id, uint32_t name, uint32_t) {
        out_.file_ids.add(id, out_.files.size());
        out_.files.push_back(strings_[name]);
    }
    void file_handle(uint32_t id, uint32_t, uint32_t file, OTF2_IoParadigmRef, OTF2_IoHandleFlag, uint32_t,
                     uint32_t) {
        if (const uint32_t index = out_.file_ids.find(file); index != none)
            out_.file_handle_ids.add(id, index);
    }
    void metric_member(uint32_t id, uint32_t name, uint32_t, OTF2_MetricType, OTF2_MetricMode mode, OTF2_Type,
                       OTF2_Base, int64_t, uint32_t unit) {
        const std::string text = strings_[name];
        if (mode != OTF2_METRIC_ACCUMULATED_START && mode != OTF2_METRIC_ACCUMULATED_LAST) {
            out_.notes.push_back(fmt::format("The metric {} is not a count, and is left out.", text));
            return;
        }
        const Counter* counter = find_counter(out_.counters, text);
        if (counter == nullptr)
            counter = &out_.counters.emplace_back(
                Counter{text, strings_[unit], "counted", "", out_.counter_columns++});
        members_[id] = {counter->column, mode == OTF2_METRIC_ACCUMULATED_START};
    }
    void metric_class(uint32_t id, uint8_t size, const uint32_t* members, OTF2_MetricOccurrence,
                      OTF2_RecorderKind) {
        out_.metric_ids.add(id, out_.metrics.size());
        out_.metrics.emplace_back();
        for (uint8_t index = 0; index < size; ++index)
            out_.metrics.back().push_back(members_[members[index]]);
    }
    void metric_instance(uint32_t id, uint32_t metric_class, uint64_t, OTF2_MetricScope, uint64_t) {
        out_.metric_ids.add(id, out_.metric_ids.at(metric_class));
    }

    void finish() {
        if (out_.ticks_per_second <= 0) throw Damage("it defines no clock");
        // Most archives name lines only through calling contexts, which are sites already.
        for (auto line = lines_.begin(); events_name_lines_ && line != lines_.end(); ++line) {
            out_.source_ids.add(line->first, out_.sites.size());
            out_.sites.push_back(site_at(line->second));
        }
        is_in_script_.resize(out_.sites.size());
        tell_script_functions_apart(out_.sites, is_in_script_);
        out_.idle_region = add_synthetic("idle", Activity::idle);
        out_.fork_join_region = add_synthetic("OpenMP fork and join", Activity::openmp);
        out_.unmeasured_region = add_synthetic("not measured", Activity::tracer);
        out_.flush_region = add_synthetic("the tracer's own work", Activity::tracer);
    }

private:
    struct Line {
        uint32_t file;
        uint32_t number;
    };

    Site site_at(Line line) { return {{strings_[line.file], line.number, "", ""}, none, none}; }

    uint32_t add_synthetic(const char* name, Activity activity) {
        out_.regions.push_back({name, {}, activity, Role::synthetic});
        return static_cast<uint32_t>(out_.regions.size() - 1);
    }

    Definitions& out_;
    Strings& strings_;
    std::map<uint32_t, MetricMember> members_;
    std::map<uint32_t, Line> lines_;
    bool events_name_lines_ = false;
    std::vector<bool> is_in_script_;  // by site
};

using Collectors = std::tuple<Collector, RankCollector>;

template <auto Method>
struct OnDefinition;

template <typename Visitor, typename... Fields, void (Visitor::*Method)(Fields...)>
struct OnDefinition<Method> {
    static OTF2_CallbackCode call(void* collectors, Fields... fields) {
        return Reader::guarded(
            [&] { (std::get<Visitor>(*static_cast<Collectors*>(collectors)).*Method)(fields...); });
    }
};

template <auto First, auto Second, typename... Fields>
OTF2_CallbackCode call_both(void* collectors, Fields... fields) {
    const OTF2_CallbackCode code = OnDefinition<First>::call(collectors, fields...);
    return code == OTF2_CALLBACK_SUCCESS ? OnDefinition<Second>::call(collectors, fields...) : code;
}

}  // namespace

void read_global_definitions(const Reader& reader, Definitions& definitions) {
    const std::unique_ptr<OTF2_GlobalDefReaderCallbacks, decltype(&OTF2_GlobalDefReaderCallbacks_Delete)> on(
        OTF2_GlobalDefReaderCallbacks_New(), OTF2_GlobalDefReaderCallbacks_Delete);
#define ON(Record, method) \
    OTF2_GlobalDefReaderCallbacks_Set##Record##Callback(on.get(), OnDefinition<method>::call)
    ON(ClockProperties, &Collector::clock);
    ON(String, &Collector::string);
    ON(Attribute, &Collector::attribute);
    ON(SystemTreeNode, &RankCollector::node);
    ON(SystemTreeNodeProperty, &Collector::node_property);
    ON(LocationGroup, &RankCollector::process);
    ON(LocationGroupProperty, &RankCollector::process_property);
    ON(Location, &RankCollector::location);
    ON(LocationProperty, &RankCollector::location_property);
    ON(Region, &Collector::region);
    ON(SourceCodeLocation, &Collector::source);
    ON(CallingContext, &Collector::context);
    ON(CallingContextProperty, &Collector::context_property);
    ON(Group, &RankCollector::group);
    ON(Comm, &RankCollector::communicator);
    ON(InterComm, &RankCollector::intercommunicator);
    ON(RmaWin, &RankCollector::window);
    ON(IoRegularFile, &Collector::file);
    OTF2_GlobalDefReaderCallbacks_SetIoHandleCallback(
        on.get(), call_both<&Collector::file_handle, &RankCollector::file_handle>);
    ON(MetricMember, &Collector::metric_member);
    ON(MetricClass, &Collector::metric_class);
    ON(MetricInstance, &Collector::metric_instance);
#undef ON
    Strings strings;
    Collectors collectors({definitions, strings}, {definitions, strings});
    OTF2_GlobalDefReader* global = reader.check(OTF2_Reader_GetGlobalDefReader(reader.handle()));
    reader.check(OTF2_Reader_RegisterGlobalDefCallbacks(reader.handle(), global, on.get(), &collectors));
    uint64_t read = 0;
    uint64_t declared = 0;
    reader.check(OTF2_Reader_GetNumberOfGlobalDefinitions(reader.handle(), &declared));
    reader.check(OTF2_Reader_ReadGlobalDefinitions(reader.handle(), global, declared, &read));
    if (read < declared) throw Damage(fmt::format("its definitions end after {} of {}", read, declared));
    std::get<Collector>(collectors).finish();
    std::get<RankCollector>(collectors).finish();
}

}  // namespace rankscope::report
