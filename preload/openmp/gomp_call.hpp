#pragma once

#include "preload/openmp/recorder.hpp"

#pragma GCC visibility push(hidden)
namespace rankscope::openmp::gomp {

// libgomp's arguments and results are integers and pointers, each of which travels as one word.
// The bits beyond a narrower type's are undefined.
using Word = uintptr_t;
using Body = void (*)(void*);

// One interposed call. Calling it calls the real function.
struct Call {
    void* real;
    unsigned copy;  // of libgomp
    Caller caller;

    template <typename... Arguments>
    [[gnu::always_inline]] Word operator()(Arguments... arguments) const {
        return reinterpret_cast<Word (*)(Arguments...)>(real)(arguments...);
    }
};

template <typename T>
Word word(T* pointer) {
    return reinterpret_cast<Word>(pointer);
}

}  // namespace rankscope::openmp::gomp
#pragma GCC visibility pop
