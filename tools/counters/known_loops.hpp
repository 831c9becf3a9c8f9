#pragma once

#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdint>

#include "writers/clock/clock.hpp"

// Work whose counts are known in advance.
namespace rankscope::tools {

#if defined(__x86_64__) || defined(__aarch64__)
inline constexpr bool has_counted_loop = true;
#else
inline constexpr bool has_counted_loop = false;
#endif

// Each round is three instructions: one double-precision addition, one subtraction and one branch.
inline void counted_loop([[maybe_unused]] uint64_t rounds) {
    [[maybe_unused]] double sum = 0;
#if defined(__x86_64__)
    asm volatile("1: addsd %1, %1; sub $1, %0; jnz 1b" : "+r"(rounds), "+x"(sum) : : "cc");
#elif defined(__aarch64__)
    asm volatile("1: fadd %d1, %d1, %d1; subs %0, %0, #1; b.ne 1b" : "+r"(rounds), "+w"(sum) : : "cc");
#endif
}

// Each page is a mapping of its own, so that no huge page can serve several.
inline void cause_faults(uint64_t count) {
    for (uint64_t fault = 0; fault < count; ++fault) {
        void* page = mmap(nullptr, 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (page == MAP_FAILED) return;
        *static_cast<volatile char*>(page) = 1;
        munmap(page, 1);
    }
}

inline uint64_t switches_so_far() {
    rusage usage{};
    getrusage(RUSAGE_THREAD, &usage);
    return static_cast<uint64_t>(usage.ru_nvcsw + usage.ru_nivcsw);
}

// Sleeps until the scheduler has counted that many, as other programs add switches of their own.
inline void cause_switches(uint64_t count) {
    for (const uint64_t end = switches_so_far() + count; switches_so_far() < end;) usleep(20);
}

inline void spin(uint64_t cpu_ns) {
    const uint64_t end = Clock::nanoseconds(CLOCK_THREAD_CPUTIME_ID) + cpu_ns;
    while (Clock::nanoseconds(CLOCK_THREAD_CPUTIME_ID) < end) counted_loop(10'000);
}

}  // namespace rankscope::tools
