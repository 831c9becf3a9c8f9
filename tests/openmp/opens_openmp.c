/* opens-openmp WHEN PLUGIN...: opens each plugin RTLD_LOCAL, "first" before any is used or else "in-turn". */

#include <dlfcn.h>

#include "tests/support/scenarios.h"

typedef void (*Synchronise)(void);

static void* function(const char* plugin, const char* name) {
    void* library = dlopen(plugin, RTLD_LAZY | RTLD_LOCAL);
    REQUIRE(library != NULL);
    return dlsym(library, name);
}

static void run(const char* plugin, Synchronise foreign) {
    REQUIRE(((int (*)(Synchronise))function(plugin, "sum_to_100"))(foreign) == 100);
}

int main(int argc, char** argv) {
    for (int index = 2; index < argc && strcmp(argv[1], "first") == 0; ++index)
        function(argv[index], "synchronise");
    for (int index = argc - 1; index >= 2; --index) run(argv[index], NULL);
    for (int index = 3; index < argc; ++index) {
        run(argv[index], (Synchronise)function(argv[index - 1], "synchronise"));
        run(argv[index - 1], (Synchronise)function(argv[index], "synchronise"));
    }
    return 0;
}
