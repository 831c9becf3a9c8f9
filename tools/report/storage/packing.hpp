#pragma once

#include <bit>
#include <cstddef>
#include <cstdint>

// Records are rows of 64-bit words. Each column is stored as differences between neighbours, all in the
// fewest bytes that hold the largest. That makes them a fifth of their size for about a nanosecond a word.
namespace rankscope::report::packing {

static_assert(std::endian::native == std::endian::little);

// Both directions touch whole words, so a buffer needs this many bytes after its packed content.
inline constexpr size_t slack = 8;

// A block stays in the first-level cache while its columns are gone through one by one.
inline constexpr size_t block_records = 256;

constexpr size_t largest_size(size_t records, size_t words) {
    return (records * 8 + records / block_records + 1) * words + slack;
}

// Room for packed records, valid until this thread's next call.
std::byte* thread_buffer(size_t size);

// Returns the packed size. There must be at least one record.
size_t pack(const void* records, size_t count, size_t words, std::byte* packed);
void unpack(const std::byte* packed, size_t count, size_t words, void* records);

}  // namespace rankscope::report::packing
