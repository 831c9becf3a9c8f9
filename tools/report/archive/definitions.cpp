#include "tools/report/archive/definitions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "tools/report/archive/reader.hpp"
#include "tools/report/archive/regions.hpp"

#include "writers/symbols/symbols.hpp"

namespace rankscope::report {
namespace {

template <auto Method>
struct OnDefinition;

template <typename Visitor, typename... Fields, void (Visitor::*Method)(Fields...)>
struct OnDefinition<Method> {
    static OTF2_CallbackCode call(void* visitor, Fields... fields) {
        return Reader::guarded([&] { (static_cast<Visitor*>(visitor)->*Method)(fields...); });
    }
};

// Collects the global definitions. Groups and locations are resolved last, as tracers differ in their order.
class Collector {
public:
    explicit Collector(Definitions& definitions) : out_(definitions) {}

    void clock(uint64_t resolution, uint64_t offset, uint64_t length, uint64_t) {
        out_.ticks_per_second = static_cast<double>(resolution);
        out_.begin = offset;
        out_.end = offset + std::min(length, UINT64_MAX - offset);
    }
    void string(uint32_t id, const char* text) { strings_[id] = text; }
    void attribute(uint32_t id, uint32_t name, uint32_t, OTF2_Type) {
        if (strings_[name] == "Folded calls") out_.folded_calls_attribute = id;
    }
    void node(uint32_t id, uint32_t name, uint32_t, uint32_t) { hosts_[id] = strings_[name]; }
    void node_property(uint32_t, uint32_t name, OTF2_Type type, OTF2_AttributeValue value) {
        if (type == OTF2_TYPE_STRING && strings_[name].starts_with("counter ")) {
            out_.further_counter_entries.push_back(strings_[value.stringRef]);
        }
    }
    void process(uint32_t id, uint32_t, OTF2_LocationGroupType, uint32_t node, uint32_t) {
        process_nodes_[id] = node;
    }
    void location(uint64_t id, uint32_t, OTF2_LocationType type, uint64_t events, uint32_t process) {
        if (type == OTF2_LOCATION_TYPE_CPU_THREAD) {
            threads_[id] = {process, events, "", {}};
        } else if (events > 0) {
            ++other_locations_;
        }
    }
    void location_property(uint64_t id, uint32_t name, OTF2_Type type, OTF2_AttributeValue value) {
        if (!threads_.contains(id)) return;
        Thread& thread = threads_[id];
        const std::string& key = strings_[name];
        if (type == OTF2_TYPE_STRING) {
            if (key == "last call") thread.last_call = strings_[value.stringRef];
            if (key == "affinity") thread.placement.cpus = strings_[value.stringRef];
            if (key == "numa nodes") thread.placement.numa_nodes = strings_[value.stringRef];
        } else if (type == OTF2_TYPE_UINT64) {
            if (key == "off cpu") thread.placement.off_cpu = static_cast<double>(value.uint64) / 1e9;
            if (key == "waiting for cpu")
                thread.placement.waiting_for_cpu = static_cast<double>(value.uint64) / 1e9;
        }
    }
    void process_property(uint32_t id, uint32_t name, OTF2_Type type, OTF2_AttributeValue value) {
        if (type == OTF2_TYPE_UINT64 && strings_[name] == "peak memory")
            peak_memory_[id] = static_cast<double>(value.uint64);
    }
    void region(uint32_t id, uint32_t name, uint32_t, uint32_t, OTF2_RegionRole role, OTF2_Paradigm paradigm,
                OTF2_RegionFlag, uint32_t file, uint32_t line, uint32_t) {
        out_.region_ids.add(id, out_.regions.size());
        out_.regions.push_back(classify_region(strings_[name], role, paradigm));
        // rankscope may write a call's path as regions too, for viewers. Here the path itself serves.
        if (paradigm == OTF2_PARADIGM_SAMPLING && out_.creator.starts_with("rankscope"))
            out_.regions.back().role = Role::caller;
        if (line != 0 && !strings_[file].empty()) out_.regions.back().place = {strings_[file], line, "", ""};
    }
    void source(uint32_t id, uint32_t file, uint32_t line) {
        out_.source_ids.add(id, out_.sites.size());
        out_.sites.push_back({{strings_[file], line, "", ""}, none, none});
    }
    void context(uint32_t id, uint32_t region, uint32_t source, uint32_t parent) {
        Site site;
        if (const uint32_t line = out_.source_ids.find(source); line != none) site = out_.sites[line];
        site.region = out_.region_ids.at(region);
        site.place.function = out_.regions[site.region].name;
        site.caller = out_.context_ids.find(parent);
        out_.context_ids.add(id, out_.sites.size());
        out_.sites.push_back(site);
    }
    void context_property(uint32_t id, uint32_t name, OTF2_Type type, OTF2_AttributeValue value) {
        Place& place = out_.sites[out_.context_ids.at(id)].place;
        if (place.line != 0) return;
        const std::string text =
            type == OTF2_TYPE_STRING ? strings_[value.stringRef] : fmt::format("{:#x}", value.uint64);
        if (strings_[name] == "module") place.address.insert(0, symbols::file_name(text));
        if (strings_[name] == "offset") place.address += "+" + text;

        CodeAddress& code = out_.code_without_lines[out_.context_ids.at(id)];
        if (strings_[name] == "module") code.module = text;
        if (strings_[name] == "build-id") code.build_id = text;
        if (strings_[name] == "offset") code.offset = value.uint64;
    }
    void group(uint32_t id, uint32_t, OTF2_GroupType type, OTF2_Paradigm paradigm, OTF2_GroupFlag flags,
               uint32_t size, const uint64_t* members) {
        if (type == OTF2_GROUP_TYPE_COMM_LOCATIONS)
            paradigm_locations_[paradigm].assign(members, members + size);
        groups_[id] = {type, paradigm, flags, {members, members + size}};
    }
    void communicator(uint32_t id, uint32_t, uint32_t group, uint32_t, OTF2_CommFlag) {
        sides_[id] = {group, none};
    }
    void intercommunicator(uint32_t id, uint32_t, uint32_t a, uint32_t b, uint32_t, OTF2_CommFlag) {
        sides_[id] = {a, b};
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
        if (threads_.empty()) throw Damage("it defines no thread");
        number_locations();
        resolve_communicators();
        out_.idle_region = invent("idle", Activity::idle);
        out_.fork_join_region = invent("OpenMP fork and join", Activity::openmp);
        out_.unmeasured_region = invent("not measured", Activity::tracer);
        if (other_locations_ > 0) {
            out_.notes.push_back(
                fmt::format("{} locations are not CPU threads, and are left out.", other_locations_));
        }
    }

private:
    struct Thread {
        uint32_t process = 0;
        uint64_t events = 0;
        std::string last_call;
        Placement placement;
    };
    struct Group {
        OTF2_GroupType type;
        OTF2_Paradigm paradigm;
        OTF2_GroupFlag flags;
        std::vector<uint64_t> members;
    };

    uint32_t invent(const char* name, Activity activity) {
        out_.regions.push_back({name, {}, activity, Role::invented});
        return static_cast<uint32_t>(out_.regions.size() - 1);
    }

    // MPI's list of locations gives the ranks. Processes that it does not list follow in their own order.
    void number_locations() {
        std::map<uint32_t, std::pair<uint32_t, uint32_t>> ranks;  // by process: its rank, and threads so far
        const auto add = [&](uint64_t id, const Thread& thread) {
            if (location_ids_.contains(id)) return;
            location_ids_[id] = 0;
            auto& [rank, threads] = ranks.try_emplace(thread.process, ranks.size(), 0).first->second;
            out_.locations.push_back({id, thread.events, rank, threads++,
                                      hosts_[process_nodes_[thread.process]], thread.last_call,
                                      thread.placement});
            if (peak_memory_.contains(thread.process))
                out_.locations.back().placement.peak_memory = peak_memory_[thread.process];
        };
        for (const uint64_t id : paradigm_locations_[OTF2_PARADIGM_MPI]) {
            if (!threads_.contains(id)) throw Damage(fmt::format("MPI's location {} is not defined", id));
            add(id, threads_[id]);
        }
        for (const auto& [id, thread] : threads_) add(id, thread);
        std::stable_sort(out_.locations.begin(), out_.locations.end(),
                         [](const Location& a, const Location& b) { return a.rank < b.rank; });
        for (uint32_t index = 0; index < out_.locations.size(); ++index) {
            location_ids_[out_.locations[index].id] = index;
        }
        out_.ranks = static_cast<uint32_t>(ranks.size());
    }

    std::vector<uint32_t> members_of(const Group& group) {
        std::vector<uint32_t> members;
        const std::vector<uint64_t>& all = paradigm_locations_[group.paradigm];
        for (const uint64_t member : group.members) {
            const bool direct = group.type != OTF2_GROUP_TYPE_COMM_GROUP;
            const auto found = location_ids_.find(direct                ? member
                                                  : member < all.size() ? all[member]
                                                                        : UINT64_MAX);
            const uint32_t location = found == location_ids_.end() ? none : found->second;
            const bool as_rank = group.paradigm == OTF2_PARADIGM_MPI && location != none;
            members.push_back(as_rank ? out_.locations[location].rank : location);
        }
        return members;
    }

    // Communicators with the same groups share one description, as a large run may duplicate thousands.
    void resolve_communicators() {
        std::map<std::pair<uint32_t, uint32_t>, std::shared_ptr<const Membership>> known;
        for (const auto& [id, sides] : sides_) {
            if (!groups_.contains(sides.first) || (sides.second != none && !groups_.contains(sides.second))) {
                throw Damage(fmt::format("communicator {} has no group", id));
            }
            auto& membership = known[sides];
            if (!membership) {
                const Group& group = groups_[sides.first];
                membership = std::make_shared<Membership>(Membership{
                    members_of(group),
                    sides.second == none ? std::vector<uint32_t>() : members_of(groups_[sides.second]),
                    group.paradigm != OTF2_PARADIGM_MPI,
                    (group.flags & OTF2_GROUP_FLAG_GLOBAL_MEMBERS) != 0});
            }
            out_.communicator_ids.add(id, out_.communicators.size());
            out_.communicators.push_back(membership);
        }
        out_.all_ranks = static_cast<uint32_t>(out_.communicators.size());
        out_.communicators.push_back(std::make_shared<Membership>());
    }

    Definitions& out_;
    std::map<uint32_t, std::string> strings_;
    std::map<uint32_t, std::string> hosts_;
    std::map<uint32_t, uint32_t> process_nodes_;
    std::map<uint32_t, double> peak_memory_;
    std::map<uint64_t, Thread> threads_;
    std::map<uint64_t, uint32_t> location_ids_;
    std::map<uint32_t, Group> groups_;
    std::map<OTF2_Paradigm, std::vector<uint64_t>> paradigm_locations_;
    std::map<uint32_t, std::pair<uint32_t, uint32_t>> sides_;
    std::map<uint32_t, MetricMember> members_;
    size_t other_locations_ = 0;
};

void read_global_definitions(const Reader& reader, Definitions& definitions) {
    const std::unique_ptr<OTF2_GlobalDefReaderCallbacks, decltype(&OTF2_GlobalDefReaderCallbacks_Delete)> on(
        OTF2_GlobalDefReaderCallbacks_New(), OTF2_GlobalDefReaderCallbacks_Delete);
#define ON(Record, method) \
    OTF2_GlobalDefReaderCallbacks_Set##Record##Callback(on.get(), OnDefinition<&Collector::method>::call)
    ON(ClockProperties, clock);
    ON(String, string);
    ON(Attribute, attribute);
    ON(SystemTreeNode, node);
    ON(SystemTreeNodeProperty, node_property);
    ON(LocationGroup, process);
    ON(LocationGroupProperty, process_property);
    ON(Location, location);
    ON(LocationProperty, location_property);
    ON(Region, region);
    ON(SourceCodeLocation, source);
    ON(CallingContext, context);
    ON(CallingContextProperty, context_property);
    ON(Group, group);
    ON(Comm, communicator);
    ON(InterComm, intercommunicator);
    ON(MetricMember, metric_member);
    ON(MetricClass, metric_class);
    ON(MetricInstance, metric_instance);
#undef ON
    Collector collector(definitions);
    OTF2_GlobalDefReader* global = reader.check(OTF2_Reader_GetGlobalDefReader(reader.handle()));
    reader.check(OTF2_Reader_RegisterGlobalDefCallbacks(reader.handle(), global, on.get(), &collector));
    uint64_t read = 0;
    uint64_t declared = 0;
    reader.check(OTF2_Reader_GetNumberOfGlobalDefinitions(reader.handle(), &declared));
    reader.check(OTF2_Reader_ReadGlobalDefinitions(reader.handle(), global, declared, &read));
    if (read < declared) throw Damage(fmt::format("its definitions end after {} of {}", read, declared));
    collector.finish();
}

void read_anchor(const Reader& reader, Definitions& definitions) {
    const auto take = [](char* text) {
        const std::unique_ptr<char, decltype(&std::free)> owner(text, std::free);
        return std::string(text != nullptr ? text : "");
    };
    char* text = nullptr;
    reader.check(OTF2_Reader_GetCreator(reader.handle(), &text));
    definitions.creator = take(text);
    uint32_t count = 0;
    char** names = nullptr;
    reader.check(OTF2_Reader_GetPropertyNames(reader.handle(), &count, &names));
    const std::unique_ptr<char*, decltype(&std::free)> owner(names, std::free);
    for (uint32_t index = 0; index < count; ++index) {
        reader.check(OTF2_Reader_GetProperty(reader.handle(), names[index], &text));
        definitions.properties[names[index]] = take(text);
    }
}

std::string find_anchor(const std::filesystem::path& path) {
    if (!exists(path)) throw std::runtime_error(path.string() + " does not exist");
    if (!is_directory(path)) return path;
    if (exists(path / "traces.otf2")) return path / "traces.otf2";
    std::vector<std::string> anchors;
    for (const auto& entry : std::filesystem::directory_iterator(path)) {
        if (entry.path().extension() == ".otf2") anchors.push_back(entry.path());
    }
    if (anchors.size() == 1) return anchors[0];
    throw std::runtime_error(path.string() + (anchors.empty() ? " holds no OTF2 archive (no .otf2 file)"
                                                              : " holds several .otf2 files; name one"));
}

}  // namespace

const Counter* find_counter(const std::vector<Counter>& counters, const std::string& name) {
    const auto found = std::ranges::find(counters, name, &Counter::name);
    return found != counters.end() ? &*found : nullptr;
}

void IdMap::add(uint64_t id, size_t index) {
    if (id == dense_.size()) {
        dense_.push_back(static_cast<uint32_t>(index));
    } else if (id > dense_.size() && id != none) {
        sparse_[id] = static_cast<uint32_t>(index);
    }
}

void IdMap::refuse(uint64_t id) const {
    throw Damage(fmt::format("{} {} is not defined", kind_, id));
}

uint64_t Definitions::events() const {
    uint64_t total = 0;
    for (const Location& location : locations) total += location.events;
    return total;
}

std::string Definitions::property(const std::string& name) const {
    const auto found = properties.find(name);
    return found == properties.end() ? "" : found->second;
}

Definitions read_definitions(const std::string& path) {
    Definitions definitions;
    definitions.anchor = find_anchor(path);
    try {
        const Reader reader(definitions.anchor);
        read_anchor(reader, definitions);
        read_global_definitions(reader, definitions);
        interpret_properties(definitions);
    } catch (const Damage& damage) {
        throw std::runtime_error(
            fmt::format("{} is damaged or is no OTF2 archive: {}", definitions.anchor, damage.what()));
    }
    return definitions;
}

}  // namespace rankscope::report
