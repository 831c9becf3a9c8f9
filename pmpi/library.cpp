#include "pmpi/library.hpp"

#include <dlfcn.h>

#include "preload/shim/interface.hpp"

// Threads that race here store the same values.
const char* rankscope_attach_mpi(void* handle) {
    using namespace rankscope::mpi;
#define FIND(name) library.name = reinterpret_cast<decltype(library.name)>(dlsym(handle, "PMPI_" #name));
#define REQUIRE(name) \
    FIND(name)        \
    if (library.name == nullptr) return "PMPI_" #name;
    RANKSCOPE_MPI_QUERIES(REQUIRE)
    RANKSCOPE_OPTIONAL_MPI_QUERIES(FIND)

#ifdef RANKSCOPE_ABI_OPENMPI
    // The program may have its own copy of an object, and then the library uses that one too.
#define FIND_OBJECT(name)                                                   \
    predefined.name = dlsym(RTLD_DEFAULT, #name);                           \
    if (predefined.name == nullptr) predefined.name = dlsym(handle, #name); \
    if (predefined.name == nullptr) return #name;
    RANKSCOPE_OPEN_MPI_OBJECTS(FIND_OBJECT)
#endif
    return nullptr;
}
