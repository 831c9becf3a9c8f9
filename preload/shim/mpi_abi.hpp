#pragma once

namespace rankscope::shim {

// Every true MPI has this function. PMPI_Init would not tell: the shim defines it, and so do some other
// tools.
inline constexpr char mpi_signature[] = "PMPI_Initialized";

struct MpiAbi {
    const char* name;  // as in the back end's file name; null if the ABI is unknown
    const char* description;
};

// `library` is the handle of the library that defines the signature. MPI need not have been started.
MpiAbi abi_of(void* library);

}  // namespace rankscope::shim
