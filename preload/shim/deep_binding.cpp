#include "preload/shim/deep_binding.hpp"

#include <dlfcn.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "preload/shim/imports.hpp"
#include "preload/shim/mpi.hpp"
#include "preload/shim/mpi_abi.hpp"

namespace rankscope::shim {
namespace {

// Another tool may come before the shim, and libomp, which serves GCC's calls too, needs no interposing.
bool is_in_runtime(const void* function) {
    Dl_info info;
    if (dladdr(function, &info) == 0) return false;
    Dl_info mpi;
    const void* signature = find_through(info.dli_fname, mpi_signature);
    if (signature != nullptr && dladdr(signature, &mpi) != 0 && mpi.dli_fbase == info.dli_fbase) return true;
    char file[PATH_MAX];
    return realpath(info.dli_fname, file) != nullptr && strncmp(basename(file), "libgomp", 7) == 0;
}

bool is_interposed(Runtime runtime, const char* name) {
    return runtime == Runtime::mpi ? is_mpi_export(name) : strncmp(name, "GOMP_parallel", 13) == 0;
}

// An import that is bound lazily points into its own library until its first call.
const void* target_beside_shim(const LoadedLibrary& library, Runtime runtime) {
    const Imports imports(library);
    const void* found = nullptr;
    imports.each([&](Imports::Import import) {
        const void* target = *import.word;
        if (found == nullptr && is_interposed(runtime, import.name) && !is_ours(target) &&
            !imports.holds(target))
            found = target;
    });
    return found;
}

}  // namespace

bool find_deeply_bound(Runtime runtime, char* path) {
    // The dynamic linker cannot be asked about a target while the libraries are being listed.
    for (int passed = 0;; ++passed) {
        const void* target = nullptr;
        int index = 0;
        LoadedLibrary::each_under_lock([&](const LoadedLibrary& library) {
            if (index > passed) return;
            target = target_beside_shim(library, runtime);
            if (target != nullptr && index++ == passed) snprintf(path, PATH_MAX, "%s", library.path);
        });
        if (index <= passed) return false;
        if (is_in_runtime(target)) return true;
    }
}

}  // namespace rankscope::shim
