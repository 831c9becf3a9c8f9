#pragma once

#include <pthread.h>

#include <cerrno>
#include <cfenv>
#include <cstdint>
#include <optional>

namespace rankscope {

// Keeps the application's floating-point flags and rounding mode, and turns off its traps meanwhile.
class SavedEnvironment {
public:
    SavedEnvironment() {
        std::fegetenv(&applications_);
        std::fesetenv(FE_DFL_ENV);
    }
    SavedEnvironment(const SavedEnvironment&) = delete;
    ~SavedEnvironment() { std::fesetenv(&applications_); }

private:
    std::fenv_t applications_;
};

#if defined(__x86_64__)
// The same for code that uses no long double. It spares the x87's state, which is slow to save.
class OwnDoubles {
public:
    OwnDoubles() {
        asm volatile("stmxcsr %0" : "=m"(applications_));
        if ((applications_ & ~flags) != as_at_start) load(as_at_start);
    }
    OwnDoubles(const OwnDoubles&) = delete;
    ~OwnDoubles() { load(applications_); }

private:
    static constexpr unsigned flags = 0x3f;
    static constexpr unsigned as_at_start = 0x1f80;
    static void load(unsigned state) { asm volatile("ldmxcsr %0" : : "m"(state) : "memory"); }

    unsigned applications_;
};

// For any code. Most programs leave the x87 as it was at their start, and then it need not be saved.
class OwnFloatingPoint {
public:
    OwnFloatingPoint() {
        uint16_t control = 0;
        asm volatile("fnstcw %0" : "=m"(control));
        if (control != as_at_start || has_flags()) saved_.emplace();
    }
    OwnFloatingPoint(const OwnFloatingPoint&) = delete;
    ~OwnFloatingPoint() {
        if (has_flags()) asm volatile("fnclex");
    }

private:
    static constexpr uint16_t as_at_start = 0x37f;
    static bool has_flags() {
        uint16_t status = 0;
        asm volatile("fnstsw %0" : "=a"(status));
        return (status & 0xff) != 0;
    }

    OwnDoubles doubles_;
    std::optional<SavedEnvironment> saved_;
};
#else
using OwnDoubles = SavedEnvironment;
using OwnFloatingPoint = SavedEnvironment;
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
