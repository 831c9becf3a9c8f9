#include "writers/otf2/seal/code_notes.hpp"

#include "config/system/symbols/module_kinds.hpp"

namespace rankscope::otf2 {

void add_code_notes(const symbols::Modules& modules, Properties& properties) {
    for (const auto& [key, entry] : modules.all()) {
        if (!entry.path.starts_with('/') || entry.is_script()) continue;  // the vDSO has no file
        const symbols::Module& module = entry.module();
        if (!module.is_found()) {
            properties.add_note(fmt::format(
                "The code of {} has addresses for names, because the file that ran had been changed or "
                "removed when the archive was written.{}",
                entry.path,
                entry.build_id.empty() ? "" : " If you have that build, give its directory to --debug-dir."));
        }
        const std::string name = symbols::file_name(entry.path);
        if (is_shim_or_runtime_library(name) || name.starts_with("libgomp")) continue;
        const std::string reason = "it is linked into " + name + " statically";
        // Serial stand-ins for MPI have no profiling names, and LLVM's runtime finds its tool even so.
        if (!properties.has_mpi_ranks() && !name.starts_with("libmpi") && module.defines("PMPI_Init"))
            properties.add_untraced({journal::Untraced::mpi, reason});
        if (module.defines("GOMP_parallel") && !module.defines("__kmpc_fork_call"))
            properties.add_untraced({journal::Untraced::openmp, reason});
    }
}

}  // namespace rankscope::otf2
