#include "writers/otf2/seal/resources.hpp"

#include "writers/otf2/common/membership.hpp"

namespace rankscope::otf2 {

using journal::ResourceDefinition;

OTF2_IoFileRef Resources::file(const std::string& path) {
    if (files_.empty()) {
        definitions_.define(DefinitionKind::io_paradigm, OTF2_GlobalDefWriter_WriteIoParadigm,
                            definitions_.string("MPI-IO"), definitions_.string("MPI I/O"),
                            OTF2_IO_PARADIGM_CLASS_PARALLEL, OTF2_IO_PARADIGM_FLAG_NONE, 0, nullptr, nullptr,
                            nullptr);
    }
    const auto [entry, added] = files_.try_emplace(path);
    if (added) {
        constexpr OTF2_SystemTreeNodeRef whole_machine = 0;
        entry->second = definitions_.define(DefinitionKind::file, OTF2_GlobalDefWriter_WriteIoRegularFile,
                                            definitions_.string(path), whole_machine);
    }
    return entry->second;
}

uint32_t Resources::define(const ResourceDefinition& resource, OTF2_CommRef communicator) {
    if (resource.type == ResourceDefinition::window) {
        return window_names_.define(DefinitionKind::window, OTF2_GlobalDefWriter_WriteRmaWin, "",
                                    communicator, OTF2_RMA_WIN_FLAG_CREATE_DESTROY_EVENTS);
    }
    return definitions_.define(DefinitionKind::file_handle, OTF2_GlobalDefWriter_WriteIoHandle,
                               definitions_.string(resource.name), file(resource.name), mpi_io_paradigm,
                               OTF2_IO_HANDLE_FLAG_NONE, communicator, OTF2_UNDEFINED_IO_HANDLE);
}

OTF2_IoParadigmRef Resources::paradigm_of(const journal::IoHandleDefinition& handle) {
    const auto [entry, added] = paradigms_.try_emplace(handle.is_stream);
    if (added) {
        entry->second = definitions_.define(
            DefinitionKind::io_paradigm, OTF2_GlobalDefWriter_WriteIoParadigm,
            definitions_.string(handle.is_stream ? "ISOC" : "POSIX"),
            definitions_.string(handle.is_stream ? "ISO C I/O" : "POSIX I/O"), OTF2_IO_PARADIGM_CLASS_SERIAL,
            handle.is_stream ? OTF2_IO_PARADIGM_FLAG_NONE : OTF2_IO_PARADIGM_FLAG_OS, 0, nullptr, nullptr,
            nullptr);
    }
    return entry->second;
}

void Resources::add_io_handles(const Part& part, Mappings& mappings) {
    for (const journal::IoHandleDefinition& handle : part.contents.io_handles) {
        if (handle.id == journal::no_io_handle) continue;
        const uint32_t id = part.first_io_handle() + handle.id;
        mappings.files.resize(id + 1, OTF2_UNDEFINED_UINT32);
        mappings.file_handles.resize(id + 1, OTF2_UNDEFINED_UINT32);
        mappings.files[id] = file(handle.path);
        mappings.file_handles[id] =
            definitions_.define(DefinitionKind::file_handle, OTF2_GlobalDefWriter_WriteIoHandle,
                                definitions_.string(handle.path), mappings.files[id], paradigm_of(handle),
                                OTF2_IO_HANDLE_FLAG_NONE, OTF2_UNDEFINED_COMM, OTF2_UNDEFINED_IO_HANDLE);
    }
}

Resources::Mappings Resources::add(const Part& part, const Mapping& communicators) {
    const journal::MpiContents& mpi = part.contents.mpi;
    const Mapping undefined(mpi.resources.size(), OTF2_UNDEFINED_UINT32);
    Mappings mappings{undefined, undefined, undefined};
    add_io_handles(part, mappings);
    if (mpi.resources.empty()) return mappings;
    const std::vector<uint64_t> keys = communicator_keys(mpi);
    std::vector<uint32_t> made_on(keys.size());
    for (const ResourceDefinition& resource : mpi.resources) {
        if (resource.id == 0) continue;
        if (resource.type != ResourceDefinition::window) mappings.files[resource.id] = file(resource.name);
        if (resource.type == ResourceDefinition::deleted_file) continue;
        const auto [entry, added] = by_communicator_and_place_.try_emplace(
            {keys[resource.communicator], made_on[resource.communicator]++});
        if (added) entry->second = define(resource, communicators[resource.communicator]);
        (resource.type == ResourceDefinition::window ? mappings.windows
                                                     : mappings.file_handles)[resource.id] = entry->second;
    }
    for (const auto& [is_window, id, name] : mpi.names) {
        if (is_window) window_names_.set(mappings.windows[id], name);
    }
    return mappings;
}

}  // namespace rankscope::otf2
