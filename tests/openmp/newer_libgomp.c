/* Stands in for the entry points that libgomp gets after GCC 16, with those of the installed one. */

#include <dlfcn.h>
#include <stdbool.h>

/* From the library's own handle, so that the tracer sees one call and not two. */
static bool call(const char* name) {
    return ((bool (*)(void))dlsym(dlopen("libgomp.so.1", RTLD_LAZY), name))();
}

void GOMP_barrier_ext(int kind) {
    (void)kind;
    call("GOMP_barrier");
}

bool GOMP_barrier_cancel_ext(int kind) {
    (void)kind;
    return call("GOMP_barrier_cancel");
}

bool GOMP_single_start_with_end(void) {
    return call("GOMP_single_start");
}

void GOMP_single_end(void) {}
