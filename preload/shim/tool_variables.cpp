// Kokkos and NVTX load the tool that a variable names. If the user has named none, the shim answers with its
// own path. It stands in for getenv and leaves the environment as it is, because no value would suit every
// version of Kokkos: old ones know only KOKKOS_PROFILE_LIBRARY, and new ones warn of that.

#include <dlfcn.h>

#include <cerrno>
#include <cstdlib>
#include <cstring>

#include "preload/shim/interface.hpp"
#include "preload/shim/launcher.hpp"
#include "preload/shim/lookup.hpp"
#include "preload/shim/phases.hpp"
#include "preload/shim/untraced.hpp"

namespace rankscope::shim {
namespace {

constexpr char kokkos_variable[] = "KOKKOS_TOOLS_LIBS";
constexpr char old_kokkos_variable[] = "KOKKOS_PROFILE_LIBRARY";
constexpr char nvtx_variable[] = "NVTX_INJECTION64_PATH";

// Allocators and sanitizers read variables before dlsym may be called.
char* (*next_getenv)(const char*) = secure_getenv;

__attribute__((constructor)) void find_next_getenv() {
    if (void* next = dlsym(RTLD_NEXT, "getenv")) next_getenv = reinterpret_cast<decltype(next_getenv)>(next);
}

// A Kokkos that knows the new variable has its name among the same constants as the old one's.
bool is_asked_by_old_kokkos(const char* name) {
    bool is_old = false;
    LoadedLibrary::each_under_lock([&](const LoadedLibrary& library) {
        for (const ElfW(Phdr) & segment : library.segments) {
            const auto* start = reinterpret_cast<const char*>(library.bias + segment.p_vaddr);
            if (segment.p_type == PT_LOAD && name >= start && name < start + segment.p_filesz)
                is_old = memmem(start, segment.p_filesz, kokkos_variable, sizeof kokkos_variable) == nullptr;
        }
    });
    return is_old;
}

bool has_no_other_tool(const char* variable) {
    if (strcmp(variable, nvtx_variable) == 0)
        return dlsym(RTLD_DEFAULT, "InitializeInjectionNvtx2Preinject") == nullptr;
    if (strcmp(variable, kokkos_variable) == 0) return next_getenv(old_kokkos_variable) == nullptr;
    // An old Kokkos aborts if its option and the variable differ.
    return is_asked_by_old_kokkos(variable) && !has_argument("--kokkos-tools-library");
}

bool is_wanted(const char* variable) {
    const auto wants =
        reinterpret_cast<decltype(&rankscope_wants_phases)>(find_in_tracer("rankscope_wants_phases"));
    return wants != nullptr && wants(strcmp(variable, nvtx_variable) != 0);
}

char* own_path_for(const char* variable) {
    const int error = errno;
    Dl_info self{};
    if (has_no_other_tool(variable) && is_wanted(variable)) dladdr(&rankscope_shim, &self);
    dlerror();
    errno = error;
    return const_cast<char*>(self.dli_fname);
}

}  // namespace
}  // namespace rankscope::shim

extern "C" [[gnu::visibility("default")]] char* getenv(const char* name) noexcept {
    using namespace rankscope::shim;
    char* value = next_getenv(name);
    if (value != nullptr) return value;
    for (const char* variable : {kokkos_variable, old_kokkos_variable, nvtx_variable}) {
        if (strcmp(name, variable) == 0) return own_path_for(name);
    }
    return nullptr;
}
