#include "preload/runtime/unwind.hpp"

#include <dlfcn.h>
#include <unwind.h>

#include <cstring>

#include "config/system/symbols/module_kinds.hpp"
#include "preload/runtime/path_walk.hpp"

namespace rankscope {
namespace {

struct Search {
    Caller caller;
    uintptr_t stack;
    Modules& modules;
    EarlierCall found{};
    uintptr_t callee = 0;  // the address in the frame below; 0 while the walk is still in the tracer
    bool is_above_signal = false;

    _Unwind_Reason_Code step(_Unwind_Context* context) {
        int was_interrupted = 0;
        const uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
        const uintptr_t stack_pointer = _Unwind_GetCFA(context);
        if (callee == 0 && address != caller.return_address) return _URC_NO_REASON;
        if (stack_pointer == stack && callee != 0 && is_back_end(modules.name_at(callee))) {
            found.is_abandoned = false;
            return _URC_END_OF_STACK;
        }
        // A handler may have a stack of its own, so the walk goes on.
        if (stack_pointer >= stack) found.is_abandoned = true;
        if (is_above_signal || was_interrupted != 0) {
            const std::string_view module = modules.name_at(address);
            is_above_signal = starts_with_any(module, {"libc.so", "linux-vdso"});
            found.tracer_interrupted |= is_tracer(module);
        }
        callee = address;
        return _URC_NO_REASON;
    }
};

// Looks at the frames of libc that a signal has interrupted. malloc's helpers have no names. They are known
// by their caller's name or, after a tail call, by being the outermost.
struct MallocSearch {
    int frames_left = 48;
    bool is_in_libc = false;
    bool found = false;
    const char* function = "";

    _Unwind_Reason_Code step(_Unwind_Context* context) {
        int was_interrupted = 0;
        const uintptr_t address = _Unwind_GetIPInfo(context, &was_interrupted);
        if (is_in_libc || was_interrupted != 0) {
            Dl_info info{};
            is_in_libc = dladdr(reinterpret_cast<void*>(address), &info) != 0 &&
                         std::strstr(info.dli_fname, "/libc.so") != nullptr;
            found = !is_in_libc && function == nullptr;
            function = is_in_libc ? info.dli_sname : "";
            for (const char* word : {"alloc", "free", "memalign", "fork"})
                found |= function != nullptr && std::strstr(function, word) != nullptr;
        }
        return found || --frames_left == 0 ? _URC_END_OF_STACK : _URC_NO_REASON;
    }
};

template <typename Walker>
Walker walk_stack(Walker walker) {
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* data) { return static_cast<Walker*>(data)->step(context); },
        &walker);
    return walker;
}

}  // namespace

EarlierCall look_for_earlier_call(Caller caller, uintptr_t stack, Modules& modules) {
    return walk_stack(Search{caller, stack, modules}).found;
}

bool signal_interrupted_malloc() {
    return walk_stack(MallocSearch{}).found;
}

bool signal_interrupted_malloc(Caller caller) {
    return !is_known_to_be_outside_handler(caller) && signal_interrupted_malloc();
}

}  // namespace rankscope
