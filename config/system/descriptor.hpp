#pragma once

#include <fcntl.h>
#include <unistd.h>

namespace rankscope {

// A program that has closed a standard stream would print into our file, or open another in its place.
inline int moved_above_standard_streams(int descriptor) {
    if (descriptor < 0 || descriptor > STDERR_FILENO) return descriptor;
    const int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    close(descriptor);
    return moved;
}

}  // namespace rankscope
