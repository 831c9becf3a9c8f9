#pragma once

// The OpenMP runtimes order their threads in ways that ThreadSanitizer cannot see, and Archer cannot tell it,
// since libomp takes one tool only. So we tell it what we rely on. Other builds get no code from this.

#ifdef __SANITIZE_THREAD__
#include <sanitizer/tsan_interface.h>
#endif

#pragma GCC visibility push(hidden)
namespace rankscope::openmp {

// What a thread did before `give` is seen by one that calls `take` later.
struct HandOver {
#ifdef __SANITIZE_THREAD__
    void give() {
        __tsan_release(this);
    }
    void take() {
        __tsan_acquire(this);
    }
#else
    void give() {}
    void take() {}
#endif
};

inline HandOver to_workers;
inline HandOver to_master;
inline HandOver to_task;

}  // namespace rankscope::openmp
#pragma GCC visibility pop
