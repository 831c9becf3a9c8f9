#include "writers/otf2/seal/call_paths.hpp"

#include <fmt/ranges.h>

#include "writers/journal/code_files.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::otf2 {

namespace {

// Scalasca knows the functions of MPI and OpenMP by these.
std::string file_of_paradigm(OTF2_Paradigm paradigm) {
    return paradigm == OTF2_PARADIGM_MPI ? "MPI" : paradigm == OTF2_PARADIGM_OPENMP ? "OMP" : "";
}

}  // namespace

// An application may have its own MPI_Send, as a wrapper. Readers would take that for the library's.
CallPaths::Region CallPaths::function_region(const std::string& function) {
    const bool is_reserved =
        function.starts_with("MPI_") || (function.starts_with("omp_") && function.ends_with("_lock"));
    const std::string name = is_reserved && !function.ends_with(')') ? function + "()" : function;
    return {name, name, OTF2_REGION_ROLE_FUNCTION, OTF2_PARADIGM_SAMPLING, "", 0};
}

CallPaths::Region CallPaths::region_of(const journal::SiteDefinition& site, Address caller,
                                       std::optional<Address> body) {
    if (site.paradigm == OTF2_PARADIGM_SAMPLING) return function_region(site.name);
    if (!site.named_by_place) return {site.name, site.name, site.role, site.paradigm, "", 0};

    symbols::Frame place = frames_at(caller).front();
    if (body) {
        // A stripped library has no symbol for an outlined function, but may export the one around it.
        const std::string around = std::exchange(place, body->module->opening_of(body->offset)).function;
        if (place.function.empty()) place.function = around;
    }
    const Address address = body.value_or(caller);
    const std::string name = site.name + symbols::before_place +
                             (place.line != 0 ? symbols::line_name(place.file, place.line)
                                              : address.module->address_name(address.offset));
    const std::string full_name =
        place.function.empty() ? name : name + symbols::before_function + place.function;
    // An address alone tells the reader nothing.
    return {place.line != 0 ? name : full_name, full_name, site.role, site.paradigm, place.file, place.line};
}

OTF2_RegionRef CallPaths::define(const Region& region) {
    const auto [entry, added] = regions_.try_emplace(region);
    if (!added) return entry->second;
    const std::string file = region.file.empty() ? file_of_paradigm(region.paradigm) : region.file;
    return entry->second = definitions_.define(
               DefinitionKind::region, OTF2_GlobalDefWriter_WriteRegion, definitions_.string(region.name),
               definitions_.string(region.canonical_name), definitions_.string(""), region.role,
               region.paradigm, OTF2_REGION_FLAG_NONE,
               file.empty() ? OTF2_UNDEFINED_STRING : definitions_.string(file), region.line, 0);
}

OTF2_SourceCodeLocationRef CallPaths::source_location(const symbols::Frame& frame) {
    if (frame.line == 0) return OTF2_UNDEFINED_SOURCE_CODE_LOCATION;
    const OTF2_StringRef file = definitions_.string(frame.file);
    const auto [entry, added] = source_locations_.try_emplace({file, frame.line});
    if (added) {
        entry->second = definitions_.define(DefinitionKind::source_location,
                                            OTF2_GlobalDefWriter_WriteSourceCodeLocation, file, frame.line);
    }
    return entry->second;
}

OTF2_CallingContextRef CallPaths::context(OTF2_CallingContextRef parent, Address address) {
    const auto [entry, added] = contexts_.try_emplace({parent, address}, parent);
    OTF2_CallingContextRef& context = entry->second;
    if (!added) return context;

    const std::vector<symbols::Frame>& frames = frames_at(address);
    for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
        const OTF2_RegionRef function =
            define(function_region(address.module->function_or_address(*frame, address.offset)));
        context =
            definitions_.define(DefinitionKind::calling_context, OTF2_GlobalDefWriter_WriteCallingContext,
                                function, source_location(*frame), context);
        const auto property = OTF2_GlobalDefWriter_WriteCallingContextProperty;
        const Module& module = *address.module;
        if (module.is_script() && address.offset == 0) continue;  // it is no place in any code
        definitions_.add_property(DefinitionKind::calling_context, property, context, names::code_module,
                                  module.path);
        definitions_.add_property(DefinitionKind::calling_context, property, context, names::code_build_id,
                                  module.build_id);
        definitions_.add(DefinitionKind::calling_context, property, context,
                         definitions_.string(names::code_offset), OTF2_TYPE_UINT64,
                         OTF2_AttributeValue{.uint64 = address.offset});
    }
    return context;
}

OTF2_CallingContextRef CallPaths::phase_context(OTF2_RegionRef phase, OTF2_CallingContextRef enclosing) {
    const auto [entry, added] = phase_contexts_.try_emplace({phase, enclosing});
    if (!added) return entry->second;
    return entry->second =
               definitions_.define(DefinitionKind::calling_context, OTF2_GlobalDefWriter_WriteCallingContext,
                                   phase, OTF2_UNDEFINED_SOURCE_CODE_LOCATION, enclosing);
}

CallPaths::Address CallPaths::address(journal::CodeAddress code) {
    if (code.module >= opened_.size()) return {&modules_.open("", "", ""), code.offset};
    Module*& module = opened_[code.module];
    const journal::ModuleDefinition& definition = process_->modules[code.module];
    if (module == nullptr)
        module =
            &modules_.open(definition.path, definition.build_id, journal::code_file(*process_, code.module));
    return {module, code.offset};
}

OTF2_CallingContextRef CallPaths::sampled_context(journal::CodeAddress code) {
    Address sampled = address(code);
    // Without a line, the address is kept for a debug file that may turn up later.
    if (const auto& frames = frames_at(sampled); frames.front().line != 0) {
        sampled = sampled_lines_.try_emplace(frames, sampled).first->second;
    }
    return context(OTF2_UNDEFINED_CALLING_CONTEXT, sampled);
}

CallPaths::Mappings CallPaths::add(const Part& part) {
    process_ = &part.contents;
    opened_.assign(process_->modules.size(), nullptr);

    // Scalasca finds the program's region by the words of its ProgramBegin record.
    const std::vector<std::string>& command = part.contents.process.command;
    define({symbols::file_name(command.front()), fmt::format("{}", fmt::join(command, " ")),
            OTF2_REGION_ROLE_ARTIFICIAL, OTF2_PARADIGM_MEASUREMENT_SYSTEM, "", 0});

    std::map<uint32_t, uint32_t> enclosing_phases;
    for (const auto [phase, enclosing] : part.contents.nested_phases) enclosing_phases[phase] = enclosing;

    Mappings mappings;
    for (const journal::SiteDefinition& site : part.contents.sites) {
        OTF2_CallingContextRef& path = mappings.contexts.emplace_back(OTF2_UNDEFINED_CALLING_CONTEXT);
        OTF2_RegionRef& region = mappings.regions.emplace_back(OTF2_UNDEFINED_REGION);
        if (site.callers.empty()) continue;  // its definition was lost
        if (site.paradigm == OTF2_PARADIGM_USER) {
            const auto enclosing = enclosing_phases.find(site.id);
            const bool is_nested = enclosing != enclosing_phases.end() && enclosing->second < site.id;
            region = define(Region{site.name, site.name, site.role, site.paradigm, "", 0});
            path = phase_context(region, is_nested ? mappings.contexts[enclosing->second] : path);
            continue;
        }
        for (auto caller = site.callers.rbegin();
             caller != site.callers.rend() && site.role != OTF2_REGION_ROLE_ARTIFICIAL; ++caller) {
            path = context(path, address(*caller));
        }
        const auto body = site.body.offset != 0 ? std::optional(address(site.body)) : std::nullopt;
        region = define(region_of(site, address(site.callers.front()), body));
    }
    return mappings;
}

}  // namespace rankscope::otf2
