#include "preload/shim/phases.hpp"

#include <cstring>

#include "preload/shim/lookup.hpp"
#include "preload/shim/untraced.hpp"

namespace rankscope::shim {

#pragma GCC visibility push(hidden)
extern "C" Slot rankscope_phase_slots[], rankscope_phase_slots_end[];
#pragma GCC visibility pop

namespace {

bool is_of_kokkos(const char* name) {
    return strncmp(name, "kokkosp_", 8) == 0;
}

bool is_of_roctx(const char* name) {
    return strncmp(name, "roctxRange", 10) == 0;
}

void* wrap(const char* name, void* next) {
    void* maker = find_in_tracer("rankscope_wrap_phases");
    return maker != nullptr ? reinterpret_cast<decltype(&rankscope_wrap_phases)>(maker)(name, next) : next;
}

long do_nothing() {
    return 0;
}

}  // namespace

bool is_for_phases(const Slot& slot) {
    return &slot >= rankscope_phase_slots && &slot < rankscope_phase_slots_end;
}

void* bind_phases(Slot& slot, const void* caller) {
    void* next = is_of_roctx(slot.name) ? find_next(slot.name, caller) : nullptr;
    if (next != nullptr) library_at(next);  // so that it stays loaded
    void* target = wrap(slot.name, next);
    slot.point_at(target != nullptr ? target : reinterpret_cast<void*>(do_nothing));
    return slot.target;
}

bool takes_annotations(const char* name) {
    return is_of_kokkos(name) || is_of_roctx(name) || strcmp(name, nvtx_initializer) == 0;
}

void* wrap_tool_function(void* library, const char* name, void* found) {
    if (is_of_roctx(name) && found == nullptr) return found;
    // A tool may in turn open others and pass annotations on to them.
    static void* first_libraries[3] = {};
    void** first = &first_libraries[is_of_kokkos(name) ? 0 : is_of_roctx(name) ? 1 : 2];
    void* earlier = nullptr;
    __atomic_compare_exchange_n(first, &earlier, library, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    if (earlier != nullptr && earlier != library) return found;
    return wrap(name, found);
}

}  // namespace rankscope::shim
