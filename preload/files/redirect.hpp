#pragma once

#include <span>

namespace rankscope {
class Process;
}

#pragma GCC visibility push(hidden)
namespace rankscope::files {

struct Redirection {
    const char* name;
    const char* goes_on_to;  // the same name, or for a variadic function that of its va_list form
    void* wrapper;
    void** next;               // gets the function that the wrapper must call
    void* original = nullptr;  // what `name` is bound to; null if it is left alone
};

// Points the imports of the program and its libraries at the wrappers, also of those that are loaded later.
// The shim exports none of these functions, so a process that is not traced pays nothing, and neither do the
// libraries of MPI and of other tools. `table` must last for ever. `process` gets notes of what is left out.
void redirect_imports(std::span<Redirection> table, Process& process);

}  // namespace rankscope::files
#pragma GCC visibility pop
