#pragma once

#include <unwind.h>

namespace rankscope {

// Hands each frame of the calling thread to `search.step`, and returns the search. It uses libgcc's unwinder,
// which is far slower than the walk of a call path, but passes the frames of signals.
template <typename Search>
Search backtrace_with(Search search) {
    _Unwind_Backtrace(
        [](_Unwind_Context* context, void* data) { return static_cast<Search*>(data)->step(context); },
        &search);
    return search;
}

}  // namespace rankscope
