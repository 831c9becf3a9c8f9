/* A preloaded tool that passes each pwrite on to the next, as a sanitizer does. */

#include <dlfcn.h>
#include <unistd.h>

ssize_t pwrite(int file, const void* data, size_t size, off_t offset) {
    return ((__typeof__(&pwrite))dlsym(RTLD_NEXT, "pwrite"))(file, data, size, offset);
}
