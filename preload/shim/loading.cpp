// Tells the tracer of each library that is loaded, before the library's constructors run.
//
// The start-up code that the linker adds to every library calls gprof's hook, if anyone defines that.
// Standing in for dlopen would not do: it searches the paths of the library that holds its return address.

#include "preload/shim/interface.hpp"

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the name is the C library's
extern "C" [[gnu::visibility("default")]] void __gmon_start__() {
    if (const auto tell = __atomic_load_n(&rankscope_shim.after_loading, __ATOMIC_ACQUIRE))
        tell(__builtin_return_address(0));
}
