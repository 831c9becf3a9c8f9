/* Another preloaded tool. It does each pwrite in two halves, and counts the bytes at one offset. */

#include <stdio.h>
#include <sys/uio.h>
#include <unistd.h>

static size_t seen;

ssize_t pwrite(int file, const void* data, size_t size, off_t offset) {
    struct iovec halves[] = {{(char*)data, size / 2}, {(char*)data + size / 2, size - size / 2}};
    if (offset == 100) seen += size;
    return pwritev(file, halves, 2, offset);
}

__attribute__((destructor)) static void report(void) {
    if (seen > 0) printf("the tool saw %zu bytes\n", seen);
}
