// The functions of rankscope.h and of ROCTx, and the shim's way to all wrappers of annotations.

#include "preload/phases/interfaces.hpp"
#include "preload/phases/other_tool.hpp"
#include "preload/runtime/settings.hpp"
#include "preload/shim/phases.hpp"

namespace rankscope::phases {
namespace {

void own_begin(const char* name) {
    begin({Key::own}, name);
}

void own_end() {
    end({Key::own});
}

// Ranges end by name, since those of Python's coroutines and generators may overlap.
Key range_key(const char* name) {
    return {Key::own, std::hash<std::string_view>()(name != nullptr ? name : "")};
}

void range_begin(const char* name) {
    begin(range_key(name), name);
}

void range_end(const char* name) {
    end(range_key(name));
}

OtherTool<int(const char*)> other_push;
OtherTool<int()> other_pop;
OtherTool<uint64_t(const char*)> other_start;
OtherTool<void(uint64_t)> other_stop;

int roctx_push(const char* name) {
    begin({Key::roctx_stack}, name);
    return other_push(name);
}

int roctx_pop() {
    const int depth = other_pop();
    end({Key::roctx_stack});
    return depth;
}

uint64_t roctx_start(const char* name) {
    return start_range(Key::roctx_id, name, other_start, name);
}

void roctx_stop(uint64_t id) {
    other_stop(id);
    end({Key::roctx_id, id});
}

void* wrap_roctx(std::string_view name, void* next) {
    if (name == "roctxRangePushA") return put_before(roctx_push, other_push, next);
    if (name == "roctxRangePop") return put_before(roctx_pop, other_pop, next);
    if (name == "roctxRangeStartA") return put_before(roctx_start, other_start, next);
    return name == "roctxRangeStop" ? put_before(roctx_stop, other_stop, next) : next;
}

void* wrap(std::string_view name, void* next) {
    if (name == "rankscope_phase_begin") return reinterpret_cast<void*>(own_begin);
    if (name == "rankscope_phase_end") return reinterpret_cast<void*>(own_end);
    if (name == "rankscope_range_begin") return reinterpret_cast<void*>(range_begin);
    if (name == "rankscope_range_end") return reinterpret_cast<void*>(range_end);
    const config::Phases& wanted = settings().phases;
    if (name.starts_with("roctx") && wanted.roctx) return wrap_roctx(name, next);
    if (name.starts_with("kokkosp_") && wanted.kokkos) return wrap_kokkos(name, next);
    return name == shim::nvtx_initializer && wanted.nvtx ? wrap_nvtx_initializer(next) : next;
}

}  // namespace

bool take_pcontrol(int level, const char* name) noexcept {
    if (!settings().phases.pcontrol || (level != 1 && level != -1) || name == nullptr) return false;
    const Key key{Key::pcontrol, std::hash<std::string_view>()(name)};
    level == 1 ? begin(key, name) : end(key);
    return true;
}

}  // namespace rankscope::phases

void* rankscope_wrap_phases(const char* name, void* next) noexcept try {
    const rankscope::Undisturbed undisturbed;
    return rankscope::phases::wrap(name, next);
} catch (const std::exception&) {
    return next;
}

bool rankscope_wants_phases(bool of_kokkos) noexcept try {
    const rankscope::Undisturbed undisturbed;
    const rankscope::config::Phases& wanted = rankscope::settings().phases;
    return of_kokkos ? wanted.kokkos : wanted.nvtx;
} catch (const std::exception&) {
    return false;
}
