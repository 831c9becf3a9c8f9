// A shared AddressSanitizer stops the program unless it is the first library in the dynamic linker's list,
// lest another one take its place as malloc. The shim defines nothing of the kind, so it leaves itself out
// of that one look at the list. The sanitizer's options are not touched: the program may have its own.

#include <dlfcn.h>
#include <link.h>

#include <cstring>

#include "preload/shim/interface.hpp"
#include "preload/shim/lookup.hpp"

namespace rankscope::shim {
namespace {

struct Visitor {
    int (*visit)(dl_phdr_info* info, size_t size, void* data);
    void* data;
};

int visit_unless_ours(dl_phdr_info* info, size_t size, void* data) {
    const auto& visitor = *static_cast<Visitor*>(data);
    return is_ours(info->dlpi_phdr) ? 0 : visitor.visit(info, size, visitor.data);
}

// It looks before any constructor has run.
bool is_sanitizers_check(const void* caller) {
    Dl_info info;
    return rankscope_shim.loaded_at == 0 && dladdr(caller, &info) != 0 &&
           strstr(basename(info.dli_fname), "asan") != nullptr;
}

}  // namespace

extern "C" [[gnu::visibility("default")]] int dl_iterate_phdr(decltype(Visitor::visit) visit, void* data) {
    static void* known = nullptr;
    const auto next = reinterpret_cast<decltype(&::dl_iterate_phdr)>(next_of_libc(known, "dl_iterate_phdr"));
    if (!is_sanitizers_check(__builtin_return_address(0))) return next(visit, data);
    Visitor visitor{visit, data};
    return next(visit_unless_ours, &visitor);
}

}  // namespace rankscope::shim
