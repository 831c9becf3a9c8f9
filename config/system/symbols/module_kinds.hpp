#pragma once

// Whose code a module is, by its file name.

#include <algorithm>
#include <string_view>

namespace rankscope {

inline bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
    return std::any_of(starts.begin(), starts.end(),
                       [&](std::string_view start) { return text.starts_with(start); });
}

// An MPI's library for Fortran or C++. Vendors add their compiler's name: libmpifort_gnu_123.so.
inline bool is_mpi_binding(std::string_view module) {
    return starts_with_any(module, {"libmpi_mpifh", "libmpi_usempi", "libmpi_cxx",          // Open MPI
                                    "libmpi_ibm_mpifh", "libmpi_ibm_usempi",                // Spectrum MPI
                                    "libmpifort", "libmpichf", "libmpicxx", "libmpichcxx",  // MPICH
                                    "libmpi_ilp64"});                                       // Intel MPI
}

// The list is not simply "libmpi", with which a program's own library may begin too.
inline bool is_mpi_itself(std::string_view module) {
    const bool of_cray =
        starts_with_any(module, {"libmpi_cray", "libmpi_gnu", "libmpi_intel", "libmpi_nvidia", "libmpi_aocc",
                                 "libmpi_amd", "libmpi_gtl_", "libmpich_"});
    return of_cray ||
           starts_with_any(module, {"libmpi.so", "libmpich.so", "libmpi_abi.so", "libmpi_ibm.so",
                                    "libmpiprofilesupport", "libopen_mpi", "libopen-", "mca_", "libmca_"});
}

// A library that makes calls on files for the program, as a language's runtime does.
inline bool is_io_library(std::string_view module) {
    return starts_with_any(module, {"libstdc++", "libc++.", "libgfortran", "libifcore", "libflang", "libnvf.",
                                    "libhdf5", "libnetcdf", "libpnetcdf", "libz.so"});
}

// An MPI may start threads in these.
inline bool is_mpi_transport(std::string_view module) {
    return starts_with_any(module,
                           {"libpmi", "libucs.", "libuct.", "libucp.", "libfabric.", "libpsm", "libevent_"});
}

// The transports, their plugins, and what else MPIs are built on.
inline bool is_beneath_mpi(std::string_view module) {
    return is_mpi_transport(module) ||
           starts_with_any(module, {"libevent", "libhwloc", "libucm", "libucs_", "libuct_", "libibverbs"});
}

inline bool is_dynamic_linker(std::string_view module) {
    return starts_with_any(module, {"ld-", "ld64."});
}

inline bool is_c_library(std::string_view module) {
    return starts_with_any(module, {"libc.so", "libc-2.", "libpthread"});
}

// What the tracer and the OpenMP runtimes call.
inline bool is_system_library(std::string_view module) {
    return is_c_library(module) || is_dynamic_linker(module) ||
           starts_with_any(module, {"libdl.", "libdl-", "libstdc++", "libgcc_s", "libpfm", "[vdso]"});
}

// Few users can change these. What they can change is the call.
inline bool is_common_library(std::string_view module) {
    return is_system_library(module) || is_io_library(module) ||
           starts_with_any(module, {"libm.so",           "libm-2.",      "libmvec",
                                    "libquadmath",       "libimf",       "libsvml",
                                    "libintlc",          "libirc",       "libblas",
                                    "libcblas",          "liblapack",    "libopenblas",
                                    "libscipy_openblas", "libflexiblas", "libblis",
                                    "libatlas",          "libmkl",       "libsci_",
                                    "libarmpl",          "libessl",      "libscalapack",
                                    "libfftw",           "libjemalloc",  "libtcmalloc",
                                    "libcuda",           "libamdhip",    "libhsa"});
}

inline bool is_openmp_runtime(std::string_view module) {
    return starts_with_any(module, {"libomp.", "libomp-", "libiomp", "libgomp"});
}

inline bool is_back_end(std::string_view module) {
    return module == "for-openmpi.so" || module == "for-mpich.so" || module == "for-mpi-abi.so";
}

inline bool is_shim_or_runtime_library(std::string_view module) {
    return module.starts_with("librankscope");
}

inline bool is_tracer(std::string_view module) {
    return is_shim_or_runtime_library(module) || is_back_end(module);
}

// By its whole path: a script or an extension of the standard library, or of a package such as numpy.
inline bool is_installed_with_python(std::string_view path) {
    return path.find("/lib/python3") != path.npos || path.find("-packages/") != path.npos;
}

inline bool is_a_runtime(std::string_view module) {
    return is_mpi_itself(module) || is_mpi_binding(module) || is_openmp_runtime(module) || is_tracer(module);
}

}  // namespace rankscope
