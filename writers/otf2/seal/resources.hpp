#pragma once

#include "writers/otf2/common/part.hpp"
#include "writers/otf2/seal/given_names.hpp"

namespace rankscope::otf2 {

// The archive's windows, files and file handles. Ranks make windows and handles together and in the same
// order, so each is known by its communicator and its place among those made on it.
class Resources {
public:
    struct Mappings {
        Mapping windows;
        Mapping files;  // also that of each file handle
        Mapping file_handles;
    };

    explicit Resources(GlobalDefinitions& definitions) : definitions_(definitions) {}

    Mappings add(const Part& part, const Mapping& communicators);

private:
    OTF2_IoFileRef file(const std::string& path);
    uint32_t define(const journal::ResourceDefinition& resource, OTF2_CommRef communicator);
    OTF2_IoParadigmRef paradigm_of(const journal::IoHandleDefinition& handle);
    void add_io_handles(const Part& part, Mappings& mappings);

    GlobalDefinitions& definitions_;
    GivenNames window_names_{definitions_};
    std::map<std::string, OTF2_IoFileRef> files_;
    std::map<bool, OTF2_IoParadigmRef> paradigms_;  // by whether it is stdio
    std::map<std::pair<uint64_t, uint32_t>, uint32_t> by_communicator_and_place_;
};

}  // namespace rankscope::otf2
