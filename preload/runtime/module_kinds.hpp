#pragma once

// Whose code a module is, by its file name.

#include <algorithm>
#include <string_view>

namespace rankscope {

inline bool starts_with_any(std::string_view text, std::initializer_list<std::string_view> starts) {
    return std::any_of(starts.begin(), starts.end(),
                       [&](std::string_view start) { return text.starts_with(start); });
}

inline bool is_mpi_itself(std::string_view module) {
    return starts_with_any(module, {"libmpi.so", "libmpich.so", "mca_", "libmca_", "libopen-"});
}

// An MPI's library for Fortran or C++.
inline bool is_mpi_binding(std::string_view module) {
    return starts_with_any(module, {"libmpi_mpifh", "libmpi_usempi", "libmpichfort", "libmpifort",
                                    "libmpi_cxx", "libmpichcxx", "libmpicxx"});
}

inline bool is_openmp_runtime(std::string_view module) {
    return starts_with_any(module, {"libomp.", "libomp-", "libiomp", "libgomp"});
}

inline bool is_back_end(std::string_view module) {
    return module.starts_with("for-lib");
}

inline bool is_shim_or_runtime_library(std::string_view module) {
    return module.starts_with("librankscope");
}

inline bool is_tracer(std::string_view module) {
    return is_shim_or_runtime_library(module) || is_back_end(module);
}

inline bool is_a_runtime(std::string_view module) {
    return is_mpi_itself(module) || is_mpi_binding(module) || is_openmp_runtime(module) || is_tracer(module);
}

}  // namespace rankscope
