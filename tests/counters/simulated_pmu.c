// Simulates the hardware that test machines lack: x86 core PMUs, hybrid CPUs, uncore PMUs and sockets.
// Preloaded, it answers for sysfs from the directory $SIMULATED_SYSFS, and for all but software events.
//
// An event counts (its lowest four bits + 1) per nanosecond, times (CPU + 1) on an uncore PMU. A PMU has
// four counters, shared evenly between its groups. Events 0x?c0 to 0x?cf all need the same counter, and
// event 0xdead never runs. Event 0x1a7e waits for 20 ms. On a hybrid CPU, a thread spends half of its time on
// each core type.

#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum { counters = 4, descriptors = 1024, types = 64, second_core_type = 10, wait_ns = 20000000 };

static struct Group {
    unsigned members;  // 0 unless the descriptor leads a group
    unsigned type;
    int cpu;
    uint64_t configs[counters];
    uint64_t started_ns;
} groups[descriptors];
static _Thread_local unsigned groups_of_type[types];

static const char* redirected(const char* path, char* buffer) {
    if (strncmp(path, "/sys/bus/event_source/", 22) != 0 && strstr(path, "/physical_package_id") == NULL)
        return path;
    snprintf(buffer, PATH_MAX, "%s%s", getenv("SIMULATED_SYSFS"), path);
    return buffer;
}

int open(const char* path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    const mode_t mode = va_arg(rest, mode_t);
    va_end(rest);
    char buffer[PATH_MAX];
    return openat(AT_FDCWD, redirected(path, buffer), flags, mode);
}

int scandir(const char* path, struct dirent*** names, int (*keep)(const struct dirent*),
            int (*compare)(const struct dirent**, const struct dirent**)) {
    char buffer[PATH_MAX];
    return NEXT(scandir)(redirected(path, buffer), names, keep, compare);
}

static uint64_t now_ns(const struct Group* group) {
    struct timespec time;
    clock_gettime(group->cpu >= 0 ? CLOCK_MONOTONIC : CLOCK_THREAD_CPUTIME_ID, &time);
    return time.tv_sec * 1000000000ULL + time.tv_nsec;
}

static long refuse(void) {
    errno = EINVAL;
    return -1;
}

static long open_event(const struct perf_event_attr* attr, int cpu, int leader) {
    const int generic = attr->type == PERF_TYPE_HARDWARE || attr->type == PERF_TYPE_HW_CACHE;
    const unsigned type = !generic                  ? attr->type
                          : attr->config >> 32 != 0 ? attr->config >> 32
                                                    : PERF_TYPE_RAW;
    if ((cpu >= 0) != (type > second_core_type) || type >= types) return refuse();
    if (leader >= 0) {
        const struct Group* group = &groups[leader];
        if (group->members == counters || group->type != type) return refuse();
        for (unsigned member = 0; member < group->members; ++member) {
            if ((group->configs[member] & 0xf0) == 0xc0 && (attr->config & 0xf0) == 0xc0) return refuse();
        }
    }
    const int descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || descriptor >= descriptors) return refuse();
    struct Group* group = &groups[leader >= 0 ? leader : descriptor];
    if (leader < 0) {
        *group = (struct Group){.type = type, .cpu = cpu};
        group->started_ns = now_ns(group) - 1000;
        ++groups_of_type[type];
    }
    group->configs[group->members++] = attr->config;
    return descriptor;
}

static long read_group(const struct Group* group, uint64_t* values) {
    const unsigned turns =
        group->cpu >= 0 ? 1 : groups_of_type[group->type] * (getenv("SIMULATED_HYBRID") ? 2 : 1);
    values[0] = group->members;
    values[1] = now_ns(group) - group->started_ns;
    values[2] = (values[1] + turns - 1) / turns;
    for (unsigned member = 0; member < group->members; ++member) {
        if (group->configs[member] == 0xdead) values[2] = 0;
        if (group->configs[member] == 0x1a7e) values[2] = values[1] > wait_ns ? values[1] - wait_ns : 0;
    }
    for (unsigned member = 0; member < group->members; ++member) {
        values[3 + member] =
            values[2] * ((group->configs[member] & 0xf) + 1) * (group->cpu >= 0 ? group->cpu + 1 : 1);
    }
    return (long)sizeof *values * (3 + group->members);
}

static int leads_group(long descriptor) {
    return descriptor >= 0 && descriptor < descriptors && groups[descriptor].members > 0;
}

int close(int descriptor) {
    if (leads_group(descriptor)) {
        --groups_of_type[groups[descriptor].type];
        groups[descriptor].members = 0;
    }
    return NEXT(close)(descriptor);
}

long syscall(long number, ...) {
    long word[6];
    va_list words;
    va_start(words, number);
    for (int index = 0; index < 6; ++index) word[index] = va_arg(words, long);
    va_end(words);
    if (number == SYS_perf_event_open && ((struct perf_event_attr*)word[0])->type != PERF_TYPE_SOFTWARE) {
        return open_event((struct perf_event_attr*)word[0], (int)word[2], (int)word[3]);
    }
    if (number == SYS_read && leads_group((int)word[0]))
        return read_group(&groups[(int)word[0]], (uint64_t*)word[1]);
    return NEXT(syscall)(number, word[0], word[1], word[2], word[3], word[4], word[5]);
}
