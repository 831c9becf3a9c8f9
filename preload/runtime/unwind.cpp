#include "preload/runtime/unwind.hpp"

#include <dlfcn.h>
#include <unwind.h>

#include <cstring>

#include "config/system/symbols/module_kinds.hpp"
#include "preload/runtime/return_slot.hpp"

namespace rankscope {
namespace {

bool ends_the_path(std::string_view module) {
    return starts_with_any(module, {"libc.so", "libpthread.so"}) || is_tracer(module);
}

// The innermost frames may be a binding's or an I/O library's. After a callback's tail call they are MPI's
// own, and lead back through the tracer to the call that set the callback off.
size_t count_mpi_frames(const Stack& stack, Modules& modules) {
    for (size_t frame = 0; frame < stack.depth; ++frame) {
        const std::string_view module = modules.name_at(stack.return_addresses[frame]);
        if (!is_mpi_binding(module) && !is_io_library(module) && !is_mpi_itself(module) &&
            !is_back_end(module))
            return ends_the_path(module) ? 0 : frame;
    }
    return 0;
}

struct Walk {
    Caller caller;
    Stack stack;
    uintptr_t frame_start = 0;  // 0 while the walk is still in the tracer

    _Unwind_Reason_Code step(_Unwind_Context* context) {
        const uintptr_t address = _Unwind_GetIP(context);
        const uintptr_t stack_pointer = _Unwind_GetCFA(context);
        if (frame_start == 0) {
            if (address == caller.return_address) frame_start = stack_pointer;
            return _URC_NO_REASON;
        }
        // A frame without a slot, such as a signal's, could not be checked on later calls.
        const uintptr_t* slot = address != 0 ? find_slot(frame_start, stack_pointer, address) : nullptr;
        if (slot == nullptr) return _URC_END_OF_STACK;
        stack.return_addresses[stack.depth] = address;
        stack.slots[stack.depth++] = slot;
        frame_start = stack_pointer;
        return stack.depth < Stack::most_frames ? _URC_NO_REASON : _URC_END_OF_STACK;
    }
};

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

Stack unwind(Caller caller, Modules& modules) {
    Stack stack{1, {caller.return_address}, {}};
    if (caller.stack == Caller::no_stack) return stack;
    stack = walk_stack(Walk{caller, stack}).stack;
    stack.runtime_frames = count_mpi_frames(stack, modules);
    for (size_t frame = stack.runtime_frames; frame < stack.depth; ++frame) {
        const std::string_view module = modules.name_at(stack.return_addresses[frame]);
        if (frame == 0 && is_shim_or_runtime_library(module)) {
            stack.depth = stack.runtime_frames = 1;  // a tail call from a function that the tracer called
        } else if (frame == stack.runtime_frames && is_openmp_runtime(module)) {
            ++stack.runtime_frames;
        } else if (frame > 0 &&
                   (ends_the_path(module) || is_openmp_runtime(module) || is_mpi_itself(module))) {
            stack.depth = frame;
        }
    }
    return stack;
}

}  // namespace rankscope
