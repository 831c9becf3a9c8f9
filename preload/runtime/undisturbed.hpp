#pragma once

#include <pthread.h>

#include <cerrno>
#include <cfenv>

namespace rankscope {

// Keeps the application's floating-point flags and rounding mode, and turns off its traps meanwhile.
class OwnFloatingPoint {
public:
    OwnFloatingPoint() {
        std::fegetenv(&applications_);
        std::fesetenv(FE_DFL_ENV);
    }
    OwnFloatingPoint(const OwnFloatingPoint&) = delete;
    ~OwnFloatingPoint() { std::fesetenv(&applications_); }

private:
    std::fenv_t applications_;
};

#if defined(__x86_64__)
// The same for code that uses no long double. It spares the x87's state, which is slow to save.
class OwnDoubles {
public:
    OwnDoubles() {
        asm volatile("stmxcsr %0" : "=m"(applications_));
        if ((applications_ & no_traps) != no_traps) load(no_traps);
    }
    OwnDoubles(const OwnDoubles&) = delete;
    ~OwnDoubles() { load(applications_); }

private:
    static constexpr unsigned no_traps = 0x1f80;
    static void load(unsigned state) { asm volatile("ldmxcsr %0" : : "m"(state) : "memory"); }

    unsigned applications_;
};
#else
using OwnDoubles = OwnFloatingPoint;
#endif

// For the tracer's own work. The application's errno and floating-point state stay as they are, and no system
// call acts on a pthread_cancel, whose unwinding would end the process.
template <typename FloatingPoint>
class BasicUndisturbed {
public:
    BasicUndisturbed() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_); }
    BasicUndisturbed(const BasicUndisturbed&) = delete;
    ~BasicUndisturbed() {
        pthread_setcancelstate(cancel_state_, nullptr);
        errno = errno_;
    }

private:
    int errno_ = errno;
    int cancel_state_ = 0;
    FloatingPoint floating_point_;
};

using Undisturbed = BasicUndisturbed<OwnFloatingPoint>;

}  // namespace rankscope
