#include "preload/files/redirect.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <gnu/libc-version.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "config/system/symbols/module_kinds.hpp"
#include "preload/runtime/process.hpp"
#include "preload/shim/imports.hpp"
#include "preload/shim/interface.hpp"

namespace rankscope::files {
namespace {

using shim::Imports;
using shim::LoadedLibrary;

std::span<Redirection> redirections;  // by name

constexpr const char* allocator_functions[] = {"malloc", "calloc",        "realloc",
                                               "free",   "aligned_alloc", "posix_memalign"};

// The libraries that the tracer's own calls may reach, by their segments: allocators, and tools behind other
// tools. One that is loaded later cannot serve the tracer.
std::vector<const ElfW(Phdr) *>& serving_libraries() {
    static auto& libraries = *new std::vector<const ElfW(Phdr)*>;
    return libraries;
}

std::string_view name_of(const Redirection& redirection) {
    return redirection.name;
}

// Their threads do MPI's work, or they call from where the tracer could not allocate.
bool is_left_alone(std::string_view module) {
    return is_a_runtime(module) || is_beneath_mpi(module) || is_c_library(module) ||
           is_dynamic_linker(module) || module.starts_with("libpfm.");
}

// A program that is not position-independent lends a function whose address it takes an address of its own.
// That leads through one of its imports, and so would lead back to the wrapper.
bool is_lent_address(const void* address) {
    Dl_info info{};
    void* symbol = nullptr;
    return dladdr1(address, &info, &symbol, RTLD_DL_SYMENT) != 0 && symbol != nullptr &&
           static_cast<const ElfW(Sym)*>(symbol)->st_shndx == SHN_UNDEF;
}

// It may be another tool's, or a sanitizer's.
void* definition_of(const char* name, const LoadedLibrary& program) {
    void* found = dlsym(RTLD_DEFAULT, name);
    if (found == nullptr || !program.holds(found) || !is_lent_address(found)) return found;
    LoadedLibrary library;
    for (int index = 1; library.fetch(index); ++index) {
        found = shim::find_through(library.path, name);
        if (found != nullptr && library.holds(found)) return found;
    }
    return nullptr;
}

bool are_in_one_library(const void* first, const void* second) {
    bool together = false;
    LoadedLibrary::each_under_lock([&](const LoadedLibrary& library) {
        together = together || (library.holds(first) && library.holds(second));
    });
    return together;
}

void find_targets(Redirection& redirection, const LoadedLibrary& program) {
    void* original = definition_of(redirection.name, program);
    const bool is_variadic = std::strcmp(redirection.name, redirection.goes_on_to) != 0;
    void* next = is_variadic ? definition_of(redirection.goes_on_to, program) : original;
    // A tool that stands in for fprintf alone would be passed by.
    if (is_variadic && !are_in_one_library(original, next)) return;
    *redirection.next = next;
    redirection.original = original;
}

// What a tool does on behalf of a call is part of that call.
bool is_a_tool(const LoadedLibrary& library) {
    return *library.path != '\0' &&
           std::ranges::any_of(redirections, [&](const auto& each) { return library.holds(each.original); });
}

// An allocator may use files while it holds its lock, and recording a call may allocate.
bool is_an_allocator(const LoadedLibrary& library) {
    const bool is_program = *library.path == '\0';
    return std::ranges::any_of(allocator_functions, [&](const char* name) {
        return library.holds(is_program ? definition_of(name, library)
                                        : shim::find_through(library.path, name));
    });
}

// Only under the dynamic linker's lock, so that no other thread protects a page again meanwhile.
void redirect(const LoadedLibrary& library) {
    if (is_left_alone(basename(library.path)) || is_a_tool(library)) return;
    if (std::ranges::find(serving_libraries(), library.segments.data()) != serving_libraries().end()) return;

    const Imports imports(library);
    // A function's address must stay equal to the copies that the program has made of it.
    const bool changes_addresses = imports.calls_through_addresses();
    imports.each([&](Imports::Import import) {
        if (import.is_defined_here || (import.is_address && !changes_addresses)) return;
        const auto found = std::ranges::lower_bound(redirections, std::string_view(import.name), {}, name_of);
        if (found == redirections.end() || name_of(*found) != import.name || found->original == nullptr)
            return;
        // An import that is bound lazily points into its own library until its first call.
        if (*import.word == found->original || (!import.is_address && library.holds(*import.word)))
            imports.overwrite(import.word, found->wrapper);
    });
}

// The first tool, which may be a sanitizer, passes calls on to the next.
void find_further_tools() {
    const void* const in_libc = reinterpret_cast<void*>(&gnu_get_libc_version);
    for (const Redirection& each : redirections) {
        if (each.original == nullptr || are_in_one_library(each.original, in_libc)) continue;
        LoadedLibrary library;
        for (int index = 1; library.fetch(index); ++index) {
            if (library.holds(shim::find_through(library.path, each.name)))
                serving_libraries().push_back(library.segments.data());
        }
    }
}

// Not only the first counts, since it may pass calls on to the next.
void find_allocators(Process& process) {
    LoadedLibrary library;
    for (int index = 1; library.fetch(index); ++index) {
        if (is_left_alone(basename(library.path)) || is_a_tool(library) || !is_an_allocator(library))
            continue;
        serving_libraries().push_back(library.segments.data());
        process.note_quietly(fmt::format(
            "The calls on files that {} makes are not recorded, since it defines malloc or its kin.",
            basename(library.path)));
    }
}

void redirect_new_library(const void* address) {
    const int error = errno;
    LoadedLibrary::each_under_lock([&](const LoadedLibrary& library) {
        if (library.holds(address)) redirect(library);
    });
    errno = error;
}

}  // namespace

void redirect_imports(std::span<Redirection> table, Process& process) {
    std::ranges::sort(table, {}, name_of);
    redirections = table;
    LoadedLibrary program;
    program.fetch(0);
    if (is_an_allocator(program)) {
        process.note_quietly(
            "Calls on files are not recorded, since the program defines malloc or its kin, and recording a "
            "call of theirs could deadlock. Link the allocator as a shared library to have them recorded.");
        return;
    }
    for (Redirection& redirection : table) find_targets(redirection, program);
    find_allocators(process);
    find_further_tools();
    __atomic_store_n(&rankscope_shim.after_loading, &redirect_new_library, __ATOMIC_RELEASE);
    LoadedLibrary::each_when_ready(
        [](const LoadedLibrary& library) { LoadedLibrary::under_lock([&] { redirect(library); }); });
    dlerror();  // our failed look-ups are not the application's
}

}  // namespace rankscope::files
