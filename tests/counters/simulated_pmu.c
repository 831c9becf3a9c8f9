// Simulates the hardware that test machines lack: x86 core PMUs, hybrid CPUs, uncore PMUs and sockets.
// Preloaded, it answers for sysfs from the directory $SIMULATED_SYSFS, and for all but software events.
//
// An event counts (its lowest four bits + 1) per nanosecond, times (CPU + 1) on an uncore PMU. A PMU has
// four counters, shared evenly between its groups. Events 0x?c0 to 0x?cf all need the same counter, and
// event 0xdead never runs. Event 0x1a7e waits for 20 ms. On a hybrid CPU, a thread spends half of its time on
// each core type.
//
// With $SIMULATED_RATES, the program says what it is doing by calling simulated_behaviour(), groups really
// take turns, and Intel's top-down metrics need their leader. That file has lines "BEHAVIOUR CONFIG CONFIG1
// RATE".
//
// With $SIMULATED_PAGES, events have an x86 control page. Each rdpmc faults once, and is then replaced by
// rdtsc, which costs about as much. So every event counts ticks.

#define _GNU_SOURCE
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))

enum { counters = 4, most_members = 16, descriptors = 1024, types = 64, second_core_type = 10 };
enum { wait_ns = 20000000, turn_ns = 1000000, behaviours = 16, slots = 0x400 };

static struct Group {
    unsigned members;  // 0 unless the descriptor leads a group
    unsigned type;
    int cpu;
    uint64_t configs[most_members];
    uint64_t started_ns;
    // The rest serve behaviours.
    const void* thread;
    double rates[most_members][behaviours];
    double counts[most_members];
    uint64_t running_ns;
} groups[descriptors];
static char is_event[descriptors];
static int highest_descriptor;
static _Thread_local unsigned groups_of_type[types];
static _Thread_local unsigned behaviour;
static _Thread_local uint64_t counted_until_ns;

static const char* redirected(const char* path, char* buffer) {
    const int is_cpuinfo = strcmp(path, "/proc/cpuinfo") == 0;
    if (strncmp(path, "/sys/bus/event_source/", 22) != 0 && strstr(path, "/physical_package_id") == NULL &&
        !is_cpuinfo)
        return path;
    snprintf(buffer, PATH_MAX, "%s%s", getenv("SIMULATED_SYSFS"), path);
    return is_cpuinfo && access(buffer, F_OK) != 0 ? path : buffer;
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

static int follows_behaviours(const struct Group* group) {
    return group->thread != NULL;
}

// Counts the calling thread's CPU time since the last call, turn by turn.
static void catch_up(void) {
    struct Group* own[descriptors];
    unsigned rivals = 0;
    for (struct Group* group = groups; group <= groups + highest_descriptor; ++group) {
        if (group->members > 0 && group->thread == &behaviour) own[rivals++] = group;
    }
    const uint64_t now = now_ns(&(struct Group){.cpu = -1});
    while (rivals > 0 && counted_until_ns < now) {
        const uint64_t turn = counted_until_ns / turn_ns;
        const uint64_t length = ((turn + 1) * turn_ns < now ? (turn + 1) * turn_ns : now) - counted_until_ns;
        struct Group* group = own[turn % rivals];
        for (unsigned member = 0; member < group->members; ++member)
            group->counts[member] += group->rates[member][behaviour] * (double)length;
        group->running_ns += length;
        counted_until_ns += length;
    }
    counted_until_ns = now;
}

__attribute__((visibility("default"))) void simulated_behaviour(unsigned next) {
    catch_up();
    behaviour = next;
}

static void load_rates(const struct perf_event_attr* attr, double* rates) {
    FILE* file = fopen(getenv("SIMULATED_RATES"), "r");
    char line[200];
    while (fgets(line, sizeof line, file) != NULL) {
        char* rest = line;
        const uint64_t which = strtoull(rest, &rest, 0);
        const uint64_t config = strtoull(rest, &rest, 0);
        if (config == attr->config && strtoull(rest, &rest, 0) == attr->config1)
            rates[which] = strtod(rest, NULL);
    }
    fclose(file);
}

static int is_metric(uint64_t config) {
    return getenv("SIMULATED_RATES") != NULL && (config & ~0x700ULL) == 0x8000;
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
    if (is_metric(attr->config) && (leader < 0 || groups[leader].configs[0] != slots)) return refuse();
    if (leader >= 0) {
        const struct Group* group = &groups[leader];
        unsigned taken = 0;
        for (unsigned member = 0; member < group->members; ++member) {
            if ((group->configs[member] & 0xf0) == 0xc0 && (attr->config & 0xf0) == 0xc0 &&
                !follows_behaviours(group))
                return refuse();
            taken += !is_metric(group->configs[member]);
        }
        if ((taken == counters && !is_metric(attr->config)) || group->type != type) return refuse();
    }
    const int descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    if (descriptor < 0 || descriptor >= descriptors) return refuse();
    struct Group* group = &groups[leader >= 0 ? leader : descriptor];
    const int has_rates = cpu < 0 && getenv("SIMULATED_RATES") != NULL;
    if (has_rates) catch_up();
    if (leader < 0) {
        *group = (struct Group){.type = type, .cpu = cpu, .thread = has_rates ? &behaviour : NULL};
        group->started_ns = has_rates ? counted_until_ns : now_ns(group) - 1000;
        ++groups_of_type[type];
    }
    if (has_rates) load_rates(attr, group->rates[group->members]);
    if (descriptor > highest_descriptor) highest_descriptor = descriptor;
    is_event[descriptor] = 1;
    group->configs[group->members++] = attr->config;
    return descriptor;
}

static long read_behaviours(const struct Group* group, uint64_t* values) {
    catch_up();
    values[0] = group->members;
    values[1] = counted_until_ns - group->started_ns;
    values[2] = group->running_ns;
    for (unsigned member = 0; member < group->members; ++member)
        values[3 + member] = (uint64_t)group->counts[member];
    return (long)sizeof *values * (3 + group->members);
}

static long read_group(const struct Group* group, uint64_t* values) {
    if (follows_behaviours(group)) return read_behaviours(group, values);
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

#ifdef __x86_64__
static void replace_rdpmc(int number, siginfo_t* info, void* context) {
    (void)info;
    unsigned char* code = (unsigned char*)((ucontext_t*)context)->uc_mcontext.gregs[REG_RIP];
    if (code[0] != 0x0f || code[1] != 0x33) {
        signal(number, SIG_DFL);
        return;
    }
    mprotect(code + 1 - (uintptr_t)(code + 1) % 4096, 4096, PROT_READ | PROT_WRITE | PROT_EXEC);
    code[1] = 0x31;
}

void* mmap(void* address, size_t size, int protection, int flags, int descriptor, off_t offset) {
    if (descriptor < 0 || descriptor >= descriptors || !is_event[descriptor] || !getenv("SIMULATED_PAGES"))
        return mmap64(address, size, protection, flags, descriptor, offset);
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = replace_rdpmc, .sa_flags = SA_SIGINFO}, NULL);
    struct perf_event_mmap_page* page =
        mmap64(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    page->cap_bit0_is_deprecated = page->cap_user_rdpmc = page->cap_user_time = 1;
    page->index = page->time_mult = 1;
    page->pmc_width = 64;
    page->time_offset = -__builtin_ia32_rdtsc();
    page->offset = (int64_t)page->time_offset;
    return page;
}
#endif

int close(int descriptor) {
    if (descriptor >= 0 && descriptor < descriptors) is_event[descriptor] = 0;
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
