#include "writers/otf2/seal/system_tree.hpp"

#include <fmt/format.h>

#include "writers/otf2/common/labels.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::otf2 {

SystemTree::SystemTree(GlobalDefinitions& definitions)
    : definitions_(definitions),
      machine_(
          add_node("Linux", "machine", OTF2_UNDEFINED_SYSTEM_TREE_NODE, OTF2_SYSTEM_TREE_DOMAIN_MACHINE)) {
    add_machine_property("platform", "Linux");
}

OTF2_SystemTreeNodeRef SystemTree::add_node(const std::string& name, const char* kind,
                                            OTF2_SystemTreeNodeRef parent, OTF2_SystemTreeDomain domain) {
    const OTF2_SystemTreeNodeRef node =
        definitions_.define(DefinitionKind::system_tree, OTF2_GlobalDefWriter_WriteSystemTreeNode,
                            definitions_.string(name), definitions_.string(kind), parent);
    definitions_.add(DefinitionKind::system_tree, OTF2_GlobalDefWriter_WriteSystemTreeNodeDomain, node,
                     domain);
    return node;
}

OTF2_SystemTreeNodeRef SystemTree::host(const journal::ProcessDefinition& process) {
    const auto [entry, added] = hosts_.try_emplace(process.host);
    OTF2_SystemTreeNodeRef& node = entry->second;
    if (!added) return node;
    node = add_node(process.host, "node", machine_, OTF2_SYSTEM_TREE_DOMAIN_SHARED_MEMORY);
    const auto property = OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty;
    definitions_.add_property(DefinitionKind::system_tree, property, node, "kernel", process.kernel);
    definitions_.add_property(DefinitionKind::system_tree, property, node, "cpu", process.cpu);
    return node;
}

OTF2_SystemTreeNodeRef SystemTree::socket(const journal::ProcessDefinition& process, int32_t number) {
    const auto [entry, added] = sockets_.try_emplace({process.host, number});
    if (added)
        entry->second =
            add_node(std::to_string(number), "socket", host(process), OTF2_SYSTEM_TREE_DOMAIN_SOCKET);
    return entry->second;
}

void SystemTree::add_machine_property(const std::string& name, const std::string& text) {
    definitions_.add_property(DefinitionKind::system_tree, OTF2_GlobalDefWriter_WriteSystemTreeNodeProperty,
                              machine_, name, text);
}

void SystemTree::add_rank(uint32_t rank, OTF2_SystemTreeNodeRef host) {
    definitions_.add(DefinitionKind::location_group, OTF2_GlobalDefWriter_WriteLocationGroup, rank,
                     definitions_.string(fmt::format("MPI Rank {}", rank)), OTF2_LOCATION_GROUP_TYPE_PROCESS,
                     host, OTF2_UNDEFINED_LOCATION_GROUP);
}

void SystemTree::add_location(OTF2_LocationRef id, const std::string& name, uint64_t events) {
    definitions_.add(DefinitionKind::location, OTF2_GlobalDefWriter_WriteLocation, id,
                     definitions_.string(name), OTF2_LOCATION_TYPE_CPU_THREAD, events,
                     static_cast<OTF2_LocationGroupRef>(id));
}

void SystemTree::add_usage(OTF2_LocationRef id, const journal::Usage& usage) {
    const auto property = OTF2_GlobalDefWriter_WriteLocationProperty;
    std::vector<uint32_t> nodes;
    for (uint32_t node = 0; node < 64; ++node) {
        if ((usage.numa_nodes >> node & 1) != 0) nodes.push_back(node);
    }
    if (!nodes.empty())
        definitions_.add_property(DefinitionKind::location_property, property, id, names::numa_nodes,
                                  as_ranges(nodes));
    if (usage.observed_ns == 0) return;
    add_time(id, names::on_cpu, usage.on_cpu_ns);
    add_time(id, names::off_cpu, usage.observed_ns - std::min(usage.observed_ns, usage.on_cpu_ns));
    add_time(id, names::waiting_for_cpu, usage.waiting_for_cpu_ns);
}

void SystemTree::add_time(OTF2_LocationRef id, const char* name, uint64_t ns) {
    definitions_.add(DefinitionKind::location_property, OTF2_GlobalDefWriter_WriteLocationProperty, id,
                     definitions_.string(name), OTF2_TYPE_UINT64, OTF2_AttributeValue{.uint64 = ns});
}

void SystemTree::add(const Part& part) {
    add_rank(part.contents.rank(), host(part.contents.process));
    if (part.peak_memory != 0) {
        definitions_.add(DefinitionKind::location_property, OTF2_GlobalDefWriter_WriteLocationGroupProperty,
                         part.contents.rank(), definitions_.string(names::peak_memory), OTF2_TYPE_UINT64,
                         OTF2_AttributeValue{.uint64 = part.peak_memory});
    }
    for (uint32_t thread = 0; thread < part.locations.size(); ++thread) {
        const OTF2_LocationRef id = part.location(thread);
        const LocationSummary& summary = part.locations[thread];
        add_location(id, thread_name(part.contents.locations, thread), summary.events);
        auto add_property = [&](const char* name, const std::string& text) {
            if (text.empty()) return;
            definitions_.add_property(DefinitionKind::location_property,
                                      OTF2_GlobalDefWriter_WriteLocationProperty, id, name, text);
        };
        add_usage(id, summary.usage);
        if (const journal::CpuLoad& load = part.contents.cpu_load; load.process_ns != 0) {
            add_time(id, names::process_on_cpu, load.process_ns);
            add_time(id, names::cpus_busy, load.busy_ns);
            add_time(id, names::throttled, load.throttled_ns);
        }
        add_property(names::affinity, as_ranges(part.contents.locations[thread].cpus));
        if (summary.last_state.kind == LastState::inside)
            add_property(names::last_call, part.contents.sites[summary.last_state.site].name);
    }
}

void SystemTree::add_missing(uint32_t rank) {
    journal::ProcessDefinition nowhere{};
    nowhere.host = "unknown";
    add_rank(rank, host(nowhere));
    add_location(absent_location(rank), "Master thread", 0);
}

}  // namespace rankscope::otf2
