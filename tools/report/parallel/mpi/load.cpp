#include "tools/report/parallel/mpi/load.hpp"

#include <dlfcn.h>

#include <filesystem>
#include <vector>

#include "config/environment/variables.hpp"
#include "config/system/installation.hpp"
#include "config/text/text.hpp"

namespace rankscope::report {
namespace {

namespace fs = std::filesystem;

struct Abi {
    const char* name;     // as in the module's file name
    const char* sonames;  // vendors have their own
    const char* mark;     // a symbol that tells it from another ABI under the same soname
};

constexpr Abi open_mpi{"openmpi", "libmpi.so.40", "ompi_mpi_comm_world"};
constexpr Abi mpich{"mpich", "libmpi.so.12 libmpich.so.12 libmpi_cray.so.12 libmpi.so.0", "MPIR_Dup_fn"};
constexpr Abi standard{"mpi-abi", "libmpi_abi.so.1", "PMPI_Abi_get_version"};

// An MPI that does not speak the launcher's protocol may abort the process.
std::vector<Abi> abis_for_launcher() {
    const auto is_set = [](const char* name) { return getenv(name) != nullptr; };
    if (is_set("OMPI_COMM_WORLD_RANK")) return {open_mpi};
    if (is_set("PMI_FD") || is_set("PMI_PORT") || is_set("MPI_LOCALNRANKS") || is_set("PALS_APID"))
        return {mpich, standard};
    if (is_set("PMIX_RANK")) return {open_mpi};
    return {};
}

// The libraries beside the launcher on the PATH are its own. An empty path leaves the search to the linker.
std::vector<fs::path> library_directories() {
    for (const std::string& directory : split(environment_value("PATH", ""), ':')) {
        std::error_code missing;
        const fs::path prefix =
            fs::canonical(fs::path(directory) / "mpiexec", missing).parent_path().parent_path();
        if (!missing && fs::path(directory).is_absolute()) return {prefix / "lib", prefix / "lib64", ""};
    }
    return {""};
}

bool load_library(const Abi& abi) {
    for (const fs::path& directory : library_directories()) {
        for (const std::string& soname : split(abi.sonames, ' ')) {
            const fs::path file = directory / soname;
            void* library = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
            if (library != nullptr && dlsym(library, abi.mark) != nullptr)
                return dlopen(file.c_str(), RTLD_LAZY | RTLD_GLOBAL) != nullptr;
        }
    }
    return false;
}

}  // namespace

const MpiCalls* load_mpi() {
    for (const Abi& abi : abis_for_launcher()) {
        const fs::path file =
            installation_prefix() / "lib/rankscope" / (std::string("exchange-") + abi.name + ".so");
        if (!fs::exists(file) || !load_library(abi)) continue;
        if (void* module = dlopen(file.c_str(), RTLD_NOW))
            return static_cast<const MpiCalls*>(dlsym(module, mpi_calls_symbol));
    }
    return nullptr;
}

}  // namespace rankscope::report
