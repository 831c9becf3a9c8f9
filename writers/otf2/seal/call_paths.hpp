#pragma once

#include <map>

#include "config/system/symbols/modules.hpp"
#include "writers/otf2/common/part.hpp"
#include "writers/otf2/seal/global_definitions.hpp"

namespace rankscope::otf2 {

// The archive's regions and calling contexts. Each address is named once, however many ranks saw it.
class CallPaths {
public:
    struct Mappings {
        Mapping regions;
        Mapping contexts;
    };

    explicit CallPaths(GlobalDefinitions& definitions) : definitions_(definitions) {}

    // Maps the process's sites.
    Mappings add(const Part& part);

    // For the process that was added last. Addresses on one line share a context.
    OTF2_CallingContextRef sampled_context(journal::CodeAddress code);

    const symbols::Modules& modules() const { return modules_; }

private:
    using Module = symbols::Modules::Entry;

    struct Address {
        Module* module;
        uint64_t offset;
        auto operator<=>(const Address&) const = default;
    };

    struct Region {
        std::string name;
        std::string canonical_name;
        OTF2_RegionRole role;
        OTF2_Paradigm paradigm;
        std::string file;
        uint32_t line;
        auto operator<=>(const Region&) const = default;
    };

    Address address(journal::CodeAddress code);
    static const std::vector<symbols::Frame>& frames_at(Address address) {
        return address.module->frames_at(address.offset);
    }
    static Region function_region(const std::string& function);
    static Region region_of(const journal::SiteDefinition& site, Address caller, std::optional<Address> body);
    OTF2_RegionRef define(const Region& region);
    OTF2_SourceCodeLocationRef source_location(const symbols::Frame& frame);
    OTF2_CallingContextRef context(OTF2_CallingContextRef parent, Address address);
    OTF2_CallingContextRef phase_context(OTF2_RegionRef phase, OTF2_CallingContextRef enclosing);

    GlobalDefinitions& definitions_;
    symbols::Modules modules_;
    const journal::Contents* process_ = nullptr;
    std::vector<Module*> opened_;  // of its modules
    std::map<std::vector<symbols::Frame>, Address> sampled_lines_;
    std::map<Region, OTF2_RegionRef> regions_;
    std::map<std::pair<OTF2_StringRef, uint32_t>, OTF2_SourceCodeLocationRef> source_locations_;
    std::map<std::pair<OTF2_CallingContextRef, Address>, OTF2_CallingContextRef> contexts_;
    std::map<std::pair<OTF2_RegionRef, OTF2_CallingContextRef>, OTF2_CallingContextRef> phase_contexts_;
};

}  // namespace rankscope::otf2
