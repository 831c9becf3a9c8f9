// Offers the tracer to an OpenMP runtime as its tool, unless the user has asked for another.

#include <cstdlib>

#include "preload/shim/openmp_wrappers.hpp"
#include "preload/shim/start.hpp"

namespace rankscope::shim {
namespace {

using StartTool = void* (*)(unsigned, const char*);

void* start_tool_in(void* library, unsigned version, const char* runtime) {
    const auto start_tool = reinterpret_cast<StartTool>(dlsym(library, "ompt_start_tool"));
    return start_tool != nullptr ? start_tool(version, runtime) : nullptr;
}

// The runtime falls back on this tool, without which ThreadSanitizer finds races that are none.
void* start_archer(unsigned version, const char* runtime) {
    void* archer =
        dlsym(RTLD_DEFAULT, "__tsan_init") != nullptr ? dlopen("libarcher.so", RTLD_LAZY) : nullptr;
    return archer != nullptr ? start_tool_in(archer, version, runtime) : nullptr;
}

void* choose_tool(unsigned version, const char* runtime) {
    void* other = start_tool_in(RTLD_NEXT, version, runtime);
    if (other != nullptr || environment_value("OMP_TOOL_LIBRARIES", nullptr) != nullptr) {
        leave_untraced(Runtime::openmp, another_openmp_tool);
        return other;
    }
    if (void* archer = start_archer(version, runtime)) {
        leave_untraced(Runtime::openmp,
                       "its runtime takes one tool, and ThreadSanitizer needs Archer to be that one");
        return archer;
    }
    const auto wrap = wrapper_maker();
    if (wrap == nullptr) return nullptr;
    return reinterpret_cast<StartTool>(wrap("ompt_start_tool", nullptr, nullptr, 0))(version, runtime);
}

}  // namespace

// LLVM's runtime calls this as it starts.
extern "C" [[gnu::visibility("default")]] void* ompt_start_tool(unsigned version, const char* runtime) {
    start();
    void* tool = choose_tool(version, runtime);
    dlerror();
    return tool;
}

}  // namespace rankscope::shim
