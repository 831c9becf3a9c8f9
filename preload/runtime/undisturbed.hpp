#pragma once

#include <pthread.h>

#include <cerrno>

namespace rankscope {

// For the tracer's system calls: the application's errno stays as it is, and none of them acts on a
// pthread_cancel, whose unwinding would end the process.
class Undisturbed {
public:
    Undisturbed() { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state_); }
    Undisturbed(const Undisturbed&) = delete;
    ~Undisturbed() {
        pthread_setcancelstate(cancel_state_, nullptr);
        errno = errno_;
    }

private:
    int errno_ = errno;
    int cancel_state_ = 0;
};

}  // namespace rankscope
