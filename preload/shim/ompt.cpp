// Offers the tracer to an OpenMP runtime as its tool, unless the user has asked for another.

#include <cstdlib>

#include "preload/shim/openmp_wrappers.hpp"
#include "preload/shim/say.hpp"
#include "preload/shim/start.hpp"

namespace rankscope::shim {
namespace {

using StartTool = void* (*)(unsigned, const char*);

void* yield_to_another_tool(void* tool) {
    say_on_rank_0("this OpenMP runtime takes one tool, and another was asked for, so OpenMP is not traced");
    return tool;
}

}  // namespace

// LLVM's runtime calls this as it starts.
extern "C" [[gnu::visibility("default")]] void* ompt_start_tool(unsigned version, const char* runtime) {
    start();
    const auto next = reinterpret_cast<StartTool>(dlsym(RTLD_NEXT, "ompt_start_tool"));
    dlerror();
    if (void* tool = next != nullptr ? next(version, runtime) : nullptr) return yield_to_another_tool(tool);
    if (environment_value("OMP_TOOL_LIBRARIES", nullptr) != nullptr) return yield_to_another_tool(nullptr);

    const auto wrap = wrapper_maker();
    if (wrap == nullptr) return nullptr;
    return reinterpret_cast<StartTool>(wrap("ompt_start_tool", nullptr, nullptr, 0))(version, runtime);
}

}  // namespace rankscope::shim
