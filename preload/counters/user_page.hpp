#pragma once

#include <linux/perf_event.h>

#include <array>
#include <atomic>
#include <cstdint>
#include <optional>
#include <utility>

// Reading a hardware counter from user space, by the protocol of its control page.
namespace rankscope::counters {

// The instructions of this CPU. Counter numbers are the page's `index` less one.
struct ThisCpu {
#if defined(__x86_64__)
    static constexpr const char* instruction = "rdpmc";
    // Intel's top-down registers hold fractions, and their slots counter is reset behind the page's back.
    static bool can_read(uint32_t counter) {
        return (counter & 1U << 29) == 0 && counter != (1U << 30 | 3);
    }
    static uint64_t counter(uint32_t counter) {
        return __builtin_ia32_rdpmc(static_cast<int>(counter));
    }
    static uint64_t time() {
        return __builtin_ia32_rdtsc();
    }
#elif defined(__aarch64__)
    static constexpr const char* instruction = "mrs";
    static constexpr uint32_t cycle_counter = 31;
    static bool can_read(uint32_t counter) {
        return counter <= cycle_counter;
    }

    template <size_t number>
    static uint64_t numbered() {
        uint64_t value;
        if constexpr (number == cycle_counter) {
            asm volatile("mrs %0, pmccntr_el0" : "=r"(value));
        } else {
            asm volatile("mrs %0, pmevcntr%c1_el0" : "=r"(value) : "i"(number));
        }
        return value;
    }
    template <size_t... numbers>
    static uint64_t one_of(uint32_t counter, std::index_sequence<numbers...>) {
        static constexpr std::array readers{&numbered<numbers>...};
        return readers[counter]();
    }
    static uint64_t counter(uint32_t counter) {
        return one_of(counter, std::make_index_sequence<cycle_counter + 1>());
    }
    static uint64_t time() {
        uint64_t value;
        asm volatile("mrs %0, cntvct_el0" : "=r"(value));
        return value;
    }
#else
    static constexpr const char* instruction = "";
    static bool can_read(uint32_t) {
        return false;
    }
    static uint64_t counter(uint32_t) {
        return 0;
    }
    static uint64_t time() {
        return 0;
    }
#endif
};

struct PageReading {
    uint64_t count;
    uint64_t enabled_ns;
    uint64_t running_ns;
    bool is_on_pmu;
};

namespace detail {

// Nanoseconds since the kernel last wrote the page.
inline uint64_t age_ns(const volatile perf_event_mmap_page& page, uint64_t cycles) {
    constexpr uint64_t short_clock = 1U << 5;
    if ((page.capabilities & short_clock) != 0) {
        // time_cycles and time_mask, which headers before Linux 5.9 lack
        const volatile __u64* wrap = &page.time_zero + 2;
        cycles = wrap[0] + ((cycles - wrap[0]) & wrap[1]);
    }
    const uint16_t shift = page.time_shift;
    const uint64_t factor = page.time_mult;
    const uint64_t low = cycles & ((1ULL << shift) - 1);
    return page.time_offset + (cycles >> shift) * factor + ((low * factor) >> shift);
}

}  // namespace detail

// Gives nothing when only read() can tell: the instruction is not allowed, or the page has no clock to bring
// its times up to date. They are current only if `timed`, and if the event is on the PMU.
template <typename Cpu>
std::optional<PageReading> read_page(const volatile perf_event_mmap_page& page, bool timed, Cpu&& cpu) {
    for (;;) {
        const uint32_t sequence = page.lock;
        std::atomic_signal_fence(std::memory_order_seq_cst);

        const bool is_usable = page.cap_user_rdpmc != 0 && page.cap_user_time != 0;
        const uint32_t index = page.index;
        const unsigned unused_bits = 64 - page.pmc_width;
        if (!is_usable || unused_bits >= 64 || (index != 0 && !cpu.can_read(index - 1))) return std::nullopt;

        // The kernel leaves the whole count in the offset when it takes an event off the PMU.
        PageReading reading{static_cast<uint64_t>(page.offset), page.time_enabled, page.time_running,
                            index != 0};
        if (reading.is_on_pmu && timed) {
            const uint64_t age = detail::age_ns(page, cpu.time());
            reading.enabled_ns += age;
            reading.running_ns += age;
        }
        // The kernel starts a counter below zero, so its top bit is a sign.
        if (reading.is_on_pmu)
            reading.count += static_cast<int64_t>(cpu.counter(index - 1) << unused_bits) >> unused_bits;

        std::atomic_signal_fence(std::memory_order_seq_cst);
        if (page.lock == sequence) return reading;
    }
}

}  // namespace rankscope::counters
