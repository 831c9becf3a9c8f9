/* opens_plugin LIBRARY ARGUMENTS...: runs the library's main, keeping its symbols local as Python does. */

#include <dlfcn.h>

#include "tests/support/scenarios.h"

int main(int argc, char** argv) {
    void* library = dlopen(argv[1], RTLD_NOW | RTLD_LOCAL);
    REQUIRE(library != NULL);
    return ((int (*)(int, char**))dlsym(library, "main"))(argc - 1, argv + 1);
}
