// Kokkos's interface for tools: its regions, and the labels of its kernels.

#include "preload/phases/interfaces.hpp"
#include "preload/phases/other_tool.hpp"

namespace rankscope::phases {
namespace {

OtherTool<void(const char*)> other_push;
OtherTool<void()> other_pop;

void push_region(const char* name) {
    begin({Key::kokkos_region}, name);
    other_push(name);
}

void pop_region() {
    other_pop();
    end({Key::kokkos_region});
}

enum class Pattern { parallel_for, parallel_reduce, parallel_scan };

// A kernel is ended by the thread that launched it, so its id is left to the other tool.
template <Pattern>
struct Kernel {
    static inline OtherTool<void(const char*, uint32_t, uint64_t*)> other_begin;
    static inline OtherTool<void(uint64_t)> other_end;

    static void on_begin(const char* label, uint32_t device, uint64_t* id) {
        begin({Key::kokkos_kernel}, label);
        other_begin(label, device, id);
    }
    static void on_end(uint64_t id) {
        other_end(id);
        end({Key::kokkos_kernel});
    }
    static void* wrap(bool is_begin, void* next) {
        return is_begin ? put_before(on_begin, other_begin, next) : put_before(on_end, other_end, next);
    }
};

// By default Kokkos waits for all devices around each event, which would slow a GPU program down.
void request_no_fences(uint32_t, bool* requires_global_fencing) {
    *requires_global_fencing = false;
}

bool has_other_tool = false;

}  // namespace

void* wrap_kokkos(std::string_view name, void* next) {
    has_other_tool = has_other_tool || next != nullptr;
    if (name == "kokkosp_push_profile_region") return put_before(push_region, other_push, next);
    if (name == "kokkosp_pop_profile_region") return put_before(pop_region, other_pop, next);
    const bool is_begin = name.starts_with("kokkosp_begin_");
    if (name.ends_with("_parallel_for")) return Kernel<Pattern::parallel_for>::wrap(is_begin, next);
    if (name.ends_with("_parallel_reduce")) return Kernel<Pattern::parallel_reduce>::wrap(is_begin, next);
    if (name.ends_with("_parallel_scan")) return Kernel<Pattern::parallel_scan>::wrap(is_begin, next);
    // Kokkos asks for this one last.
    if (name == "kokkosp_request_tool_settings" && !has_other_tool)
        return reinterpret_cast<void*>(request_no_fences);
    return next;
}

}  // namespace rankscope::phases
