// Tells an MPI library's ABI by what it exports, since vendors rename the files and reuse the sonames.
// A back end for another ABI would crash the job, so there is no guessing.

#include "preload/shim/mpi_abi.hpp"

#include <dlfcn.h>

#include <cstring>
#include <utility>

#include "preload/shim/lookup.hpp"

namespace rankscope::shim {
namespace {

using Version = std::pair<int, int>;
constexpr Version no_version{-1, -1};

// The file in which `library`, or one that it depends on, defines `name`. Empty if there is none.
const char* file_defining(void* library, const char* name) {
    Dl_info info;
    const void* address = dlsym(library, name);
    return address != nullptr && dladdr(address, &info) != 0 ? basename(info.dli_fname) : "";
}

// A layer that translates from one ABI to another depends on a library with the other's marks.
bool defines_itself(void* library, const char* name) {
    return strcmp(file_defining(library, name), file_defining(library, mpi_signature)) == 0;
}

Version ask_version(void* library, const char* function) {
    if (!defines_itself(library, function)) return no_version;
    const auto ask = reinterpret_cast<int (*)(int*, int*)>(dlsym(library, function));
    Version version = no_version;
    return ask(&version.first, &version.second) == 0 ? version : no_version;
}

// After version 5, the predefined objects are in a library that both of Open MPI's ABIs share.
bool is_open_mpi(void* library) {
    constexpr char mark[] = "ompi_mpi_comm_world";
    return defines_itself(library, mark) || strncmp(file_defining(library, mark), "libopen_mpi", 11) == 0;
}

// MPICH's mpi.h refers to both, so each library that keeps its ABI has them.
bool is_mpich(void* library) {
    return defines_itself(library, "MPIR_Dup_fn") && defines_itself(library, "MPI_UNWEIGHTED");
}

}  // namespace

MpiAbi abi_of(void* library) {
    // A library that has this function and another ABI answers -1.
    const int standard = ask_version(library, "PMPI_Abi_get_version").first;
    if (standard == 1) return {"mpi-abi", "the standard ABI"};
    if (standard != -1 || strncmp(soname(library), "libmpi_abi", 10) == 0)
        return {nullptr, "a version of the standard ABI other than 1"};

    const bool open_mpi = is_open_mpi(library);
    if (!open_mpi && !is_mpich(library))
        return {nullptr, "neither Open MPI's ABI, MPICH's nor the standard one"};
    // Both have changed MPI_Status before that.
    if (ask_version(library, "PMPI_Get_version") < Version{3, 1})
        return {nullptr, "an ABI from before MPI 3.1"};
    return open_mpi ? MpiAbi{"openmpi", "Open MPI's ABI"} : MpiAbi{"mpich", "MPICH's ABI"};
}

}  // namespace rankscope::shim
