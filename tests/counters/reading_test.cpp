// The control page here is simulated, as x86 kernels fill it in. The guest tests read real ones, on Arm.

#include <gtest/gtest.h>

#include <functional>
#include <random>

#include "preload/counters/estimate.hpp"
#include "preload/counters/user_page.hpp"

namespace rankscope::counters {
namespace {

struct SimulatedCpu {
    uint64_t value = 0;
    uint64_t cycles = 0;
    std::vector<uint32_t> counters_read;
    std::function<void()> interruption;

    static bool can_read(uint32_t) { return true; }
    uint64_t time() const { return cycles; }
    uint64_t counter(uint32_t number) {
        counters_read.push_back(number);
        if (interruption) std::exchange(interruption, nullptr)();
        return value;
    }
};

struct UserPage : testing::Test {
    UserPage() {
        page.cap_bit0_is_deprecated = page.cap_user_rdpmc = page.cap_user_time = 1;
        page.index = 3;
        page.offset = 1000;
        page.pmc_width = 48;
        page.time_enabled = page.time_running = 500;
        cpu.value = 234;
    }
    std::optional<PageReading> read() { return read_page(page, true, cpu); }
    uint64_t count() { return read().value().count; }
    bool falls_back() { return !read() && cpu.counters_read.empty(); }

    perf_event_mmap_page page{};
    SimulatedCpu cpu;
};

TEST_F(UserPage, AddsTheCounterBeforeTheIndexToTheOffset) {
    EXPECT_EQ(count(), 1234);
    EXPECT_EQ(cpu.counters_read, std::vector<uint32_t>{2});
}

TEST_F(UserPage, ExtendsTheSignOfEveryWidth) {
    for (const int width : {32, 40, 48, 64}) {
        page.pmc_width = width;
        cpu.value = (0 - uint64_t{600}) & (UINT64_MAX >> (64 - width));
        EXPECT_EQ(count(), 400) << width;
    }
}

TEST_F(UserPage, NeverExecutesTheInstructionWhereItIsDisabled) {
    page.cap_user_rdpmc = 0;
    EXPECT_TRUE(falls_back());
}

TEST_F(UserPage, TakesTheCountOfAnEventOffThePmuFromThePageAlone) {
    page.index = 0;
    page.time_mult = 1;
    cpu.cycles = 77;
    const PageReading reading = read().value();
    EXPECT_EQ(std::tuple(reading.count, reading.running_ns, reading.is_on_pmu), std::tuple(1000, 500, false));
    EXPECT_TRUE(cpu.counters_read.empty());
}

TEST_F(UserPage, StartsAgainIfThePageChangesDuringARead) {
    cpu.interruption = [&] {
        page.lock += 2;
        page.index = 5;
        page.offset = 7000;
        cpu.value = 1;
    };
    EXPECT_EQ(count(), 7001);
    EXPECT_EQ(cpu.counters_read, (std::vector<uint32_t>{2, 4}));
}

TEST_F(UserPage, NoticesIfTheEventLeavesThePmuDuringARead) {
    cpu.interruption = [&] {
        page.lock += 2;
        page.index = 0;
        page.offset = 1300;
    };
    EXPECT_EQ(count(), 1300);
}

TEST_F(UserPage, NeedsAClockToBringItsTimesUpToDate) {
    page.time_running = 300;
    page.cap_user_time = 0;
    EXPECT_TRUE(falls_back());

    page.cap_user_time = 1;
    page.time_shift = 10;
    page.time_mult = 512;
    page.time_offset = 0 - (uint64_t{1} << 59);
    cpu.cycles = (uint64_t{1} << 60) + 200;
    EXPECT_EQ(read().value().enabled_ns, 600);
    EXPECT_EQ(read().value().running_ns, 400);
}

TEST_F(UserPage, UnwrapsAShortClock) {
    page.time_mult = page.cap_user_time = page.cap_user_time_short = 1;
    page.time_cycles = 0x1fff0;
    page.time_mask = 0xffff;
    page.time_offset = 0 - page.time_cycles;
    cpu.cycles = 0x10;
    EXPECT_EQ(read().value().enabled_ns, 500 + 0x20);
}

TEST(Estimate, IsTheCountItselfIfNothingWasMissed) {
    Estimate estimate;
    constexpr uint64_t beyond_doubles = (uint64_t{1} << 60) + 1;
    EXPECT_EQ(estimate.update(7, 10, 10), 7);
    EXPECT_EQ(estimate.update(beyond_doubles, 20, 20), beyond_doubles);
}

TEST(Estimate, FillsInTheTimeBeforeTheFirstTurn) {
    Estimate estimate;
    EXPECT_EQ(estimate.update(0, 3000, 0), 0);
    EXPECT_EQ(estimate.update(2000, 4000, 1000), 8000);
}

TEST(Estimate, LeavesThePastAloneWhenTheRateChanges) {
    constexpr uint64_t second = 1'000'000'000;
    Estimate estimate;
    EXPECT_EQ(estimate.update(10 * second, 2 * second, second), 20 * second);
    EXPECT_EQ(estimate.update(11 * second, 6 * second, 2 * second), 24 * second);
}

TEST(Estimate, NeverGoesDownAndFindsASteadyRate) {
    std::mt19937_64 random(5);
    for (int trial = 0; trial < 200; ++trial) {
        const bool steady = trial % 2 == 0;
        Estimate estimate;
        uint64_t count = 0;
        uint64_t enabled = 0;
        uint64_t running = 0;
        uint64_t total = 0;
        for (int step = 0; step < 300; ++step) {
            const uint64_t length = 1000 + random() % (uint64_t{1} << (random() % 24));
            const uint64_t ran = std::array{uint64_t{0}, length / 3, length}[random() % 3];
            count += ran * (steady ? 3 : random() % 100);
            enabled += length;
            running += ran;
            const uint64_t before = std::exchange(total, estimate.update(count, enabled, running));
            ASSERT_GE(total, std::max(before, count)) << "trial " << trial;
        }
        if (steady) {
            EXPECT_NEAR(static_cast<double>(total) / static_cast<double>(enabled), 3, 0.001);
        }
    }
}

}  // namespace
}  // namespace rankscope::counters
