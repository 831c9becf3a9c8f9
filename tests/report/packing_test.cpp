#include "tools/report/storage/packing.hpp"

#include <gtest/gtest.h>

#include <random>
#include <vector>

namespace rankscope::report::packing {
namespace {

// Returns the packed size.
size_t expect_round_trip(const std::vector<uint64_t>& records, size_t words) {
    const size_t count = records.size() / words;
    std::vector<std::byte> packed(largest_size(count, words));
    const size_t size = pack(records.data(), count, words, packed.data());
    EXPECT_LE(size + slack, packed.size());
    std::vector<uint64_t> unpacked(records.size());
    unpack(packed.data(), count, words, unpacked.data());
    EXPECT_EQ(unpacked, records);
    return size;
}

TEST(Packing, KeepsAnyNumberOfRowsAndColumns) {
    std::mt19937_64 random;
    for (const size_t count : {1, 2, 255, 256, 257, 1000}) {
        for (size_t words = 1; words <= 5; ++words) {
            std::vector<uint64_t> records(count * words);
            for (size_t index = 0; index < records.size(); ++index)
                records[index] = random() >> (index % words * 13);
            expect_round_trip(records, words);
        }
    }
}

// A column is a byte for its width, its first value, and then the signed differences.
TEST(Packing, TakesTheFewestBytesThatHoldADifference) {
    for (size_t width = 1; width < 8; ++width) {
        const uint64_t limit = uint64_t{1} << (8 * width - 1);
        EXPECT_EQ(expect_round_trip({0, limit - 1}, 1), 9 + width);
        EXPECT_EQ(expect_round_trip({0, limit}, 1), 9 + width + 1);
        EXPECT_EQ(expect_round_trip({limit, 0}, 1), 9 + width);
        EXPECT_EQ(expect_round_trip({limit + 1, 0}, 1), 9 + width + 1);
    }
}

TEST(Packing, StoresAConstantColumnOnce) {
    EXPECT_EQ(expect_round_trip(std::vector<uint64_t>(block_records, UINT64_MAX), 1), 9);
}

}  // namespace
}  // namespace rankscope::report::packing
