#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <cmath>
#include <random>

#include "writers/journal/definitions.hpp"
#include "writers/journal/records/mpi.hpp"
#include "writers/otf2/seal/clock_fit.hpp"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

namespace {

using namespace rankscope;

TEST(Codec, GivesBackAnyValues) {
    EXPECT_TRUE(rc::check(
        [](uint64_t time, uint64_t earlier, uint64_t handle, int32_t source, const std::string& text) {
            const std::string bytes = journal::encode(
                journal::Time{earlier}, journal::ReceivePosted{{time}, {handle}, 7, source, 0}, text);
            journal::Decoder decoder(bytes);
            decoder.read<journal::Time>();
            const auto record = decoder.read<journal::ReceivePosted>();
            RC_ASSERT(record.time.ticks == time && record.request.value == handle && record.source == source);
            RC_ASSERT(decoder.read<std::string>() == text && decoder.at_end());
        }));
}

TEST(Codec, RefusesEveryTruncation) {
    const std::string bytes = journal::encode(journal::ModuleDefinition{300, "/lib/libsolver.so", "id"});
    for (size_t size = 0; size < bytes.size(); ++size) {
        journal::Decoder decoder(std::string_view(bytes).substr(0, size));
        EXPECT_THROW(decoder.read<journal::ModuleDefinition>(), journal::Damaged);
    }
}

// The fuzz target throws or crashes on a fault. Small numbers make records that decode.
TEST(Recovery, SurvivesRandomJournals) {
    std::mt19937 random(1);
    for (int round = 0; round < 300; ++round) {
        std::vector<uint8_t> input(1000);
        for (uint8_t& byte : input) byte = static_cast<uint8_t>(random() % (random() % 4 == 0 ? 100 : 5));
        for (size_t step = 0; step + 1 < input.size(); step += 2 + input[step + 1]) input[step + 1] = 40;
        EXPECT_NO_THROW(LLVMFuzzerTestOneInput(input.data(), input.size()));
    }
}

TEST(Recovery, SurvivesALastCallWhoseSiteCannotExist) {
    for (const uint32_t site : {4'000'000'000U, UINT32_MAX}) {
        const std::string record = journal::encode(journal::Enter::kind, journal::Enter{{1}, site});
        const std::string input = std::string{0, static_cast<char>(record.size())} + record;
        EXPECT_NO_THROW(LLVMFuzzerTestOneInput(reinterpret_cast<const uint8_t*>(input.data()), input.size()));
    }
}

// Messages both ways, each taking 1 µs and a random delay, between clocks that differ by `truth`.
otf2::Bounds messages(double length, int count, const std::function<double(double)>& truth) {
    std::mt19937 random(2);
    std::exponential_distribution<double> delay(1 / 20e3);
    otf2::Bounds bounds;
    for (int index = 0; index < count; ++index) {
        const double time = length * index / count;
        bounds.lower.push_back({time, truth(time) - 1e3 - delay(random)});
        bounds.upper.push_back({time, truth(time) + 1e3 + delay(random)});
    }
    return bounds;
}

TEST(ClockFit, FindsOffsetAndDriftWithinItsOwnErrorBound) {
    auto truth = [](double time) { return 5e8 + 1e-4 * time; };
    const auto knots = otf2::fit_correction(messages(1e10, 2000, truth), 1e10, 0);
    ASSERT_EQ(knots.size(), 2U);
    for (const otf2::Knot& knot : knots) {
        EXPECT_LE(std::abs(knot.value - truth(knot.time)), knot.error);
        EXPECT_LT(knot.error, 5e3);
    }
}

TEST(ClockFit, FollowsADriftThatChanges) {
    const double hour = 3.6e12;
    const auto bounds = messages(hour, 30000, [&](double time) { return 3e5 * std::sin(5 * time / hour); });
    const auto knots = otf2::fit_correction(bounds, hour, 0);
    for (const auto& bound : bounds.lower) ASSERT_GE(otf2::value_at(knots, bound.time), bound.value);
    for (const auto& bound : bounds.upper) ASSERT_LE(otf2::value_at(knots, bound.time), bound.value);
}

TEST(ClockFit, KeepsTheGuessAndAdmitsNoBoundWhenMessagesGoOneWay) {
    const auto knots = otf2::fit_correction({{{0, -5e6}, {1e9, -6e6}}, {}}, 1e9, 42);
    EXPECT_NEAR(otf2::value_at(knots, 1e9), 42, 1);
    EXPECT_TRUE(std::isinf(knots.front().error));
}

}  // namespace
