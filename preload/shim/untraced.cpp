#include "preload/shim/untraced.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <climits>
#include <cstdarg>
#include <cstdio>

#include "config/environment/launchers.hpp"

namespace rankscope::shim {

void* find_in_tracer(const char* function) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/librankscope-runtime.so", rankscope_shim.private_directory);
    if (void* tracer = dlopen(path, RTLD_NOW | RTLD_LOCAL)) return dlsym(tracer, function);
    // Without that library the ranks cannot agree on who speaks. Those of one host fail alike.
    static bool said = false;
    if (is_first_on_host() && !__atomic_exchange_n(&said, true, __ATOMIC_RELAXED))
        dprintf(STDERR_FILENO, "rankscope: %s; the program runs untraced\n", dlerror());
    return nullptr;
}

void leave_untraced(Runtime runtime, const char* reason_format, ...) {
    char reason[2 * PATH_MAX];
    va_list arguments;
    va_start(arguments, reason_format);
    vsnprintf(reason, sizeof reason, reason_format, arguments);
    va_end(arguments);
    if (void* tell = find_in_tracer("rankscope_leave_untraced"))
        reinterpret_cast<decltype(&rankscope_leave_untraced)>(tell)(runtime, reason);
}

}  // namespace rankscope::shim
