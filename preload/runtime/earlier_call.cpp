#include "preload/runtime/earlier_call.hpp"

#include "config/system/symbols/module_kinds.hpp"
#include "preload/runtime/backtrace.hpp"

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

}  // namespace

EarlierCall look_for_earlier_call(Caller caller, uintptr_t stack, Modules& modules) {
    return backtrace_with(Search{caller, stack, modules}).found;
}

}  // namespace rankscope
