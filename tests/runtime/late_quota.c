/* Plays a network file system that takes all writes, and says only at close() that the quota is used up. */

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { quota = 300000 };

static int is_event_file(int descriptor) {
    char link[64];
    char path[4096] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    return readlink(link, path, sizeof path - 1) > 0 && strstr(path, ".evt") != NULL;
}

int close(int descriptor) {
    const int is_over = is_event_file(descriptor) && lseek(descriptor, 0, SEEK_END) > quota &&
                        ftruncate(descriptor, quota) == 0;
    const int result = (int)syscall(SYS_close, descriptor);
    if (!is_over) return result;
    errno = EDQUOT;
    return -1;
}
