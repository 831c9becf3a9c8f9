#pragma once

#include <map>

#include "writers/otf2/common/part.hpp"
#include "writers/otf2/seal/global_definitions.hpp"

namespace rankscope::otf2 {

// The archive's hosts, ranks and threads. Ranks are added in order.
class SystemTree {
public:
    explicit SystemTree(GlobalDefinitions& definitions);

    void add(const Part& part);
    void add_missing(uint32_t rank);

    // Each is defined on first use.
    OTF2_SystemTreeNodeRef host(const journal::ProcessDefinition& process);
    OTF2_SystemTreeNodeRef socket(const journal::ProcessDefinition& process, int32_t number);
    void add_machine_property(const std::string& name, const std::string& text);

private:
    OTF2_SystemTreeNodeRef add_node(const std::string& name, const char* kind, OTF2_SystemTreeNodeRef parent,
                                    OTF2_SystemTreeDomain domain);
    void add_time(OTF2_LocationRef id, const char* name, uint64_t ns);
    void add_usage(OTF2_LocationRef id, const journal::Usage& usage);
    void add_rank(uint32_t rank, OTF2_SystemTreeNodeRef host);
    void add_location(OTF2_LocationRef id, const std::string& name, uint64_t events);

    GlobalDefinitions& definitions_;
    OTF2_SystemTreeNodeRef machine_;
    std::map<std::string, OTF2_SystemTreeNodeRef> hosts_;
    std::map<std::pair<std::string, int32_t>, OTF2_SystemTreeNodeRef> sockets_;
};

}  // namespace rankscope::otf2
