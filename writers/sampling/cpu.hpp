#pragma once

// What unwinding must know of the CPU.

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <optional>
#include <string_view>

namespace rankscope::sampling::cpu {

struct Register {
    int in_perf;
    int in_dwarf;
};

// A call or a jump.
struct Call {
    enum Kind { direct, through_pointer, computed } kind = computed;
    int64_t distance = 0;  // to the target or the pointer
};

inline int32_t last_word(std::string_view code) {
    int32_t word = 0;
    std::memcpy(&word, code.end() - sizeof word, sizeof word);
    return word;
}
inline constexpr size_t longest_call = 8;
inline constexpr size_t longest_stub = 12;

// `registers` are those that compilers find a frame by, in perf's order. `link` has the return address,
// and is the program counter where the CPU has no such register. `call_before` takes the `longest_call`
// bytes before a return address, from which its distance counts. `stub_at` takes the `longest_stub` bytes at
// a target, and finds the jump of a PLT entry.
#if defined(__x86_64__)

inline constexpr std::array<Register, 9> registers{
    {{1, 3}, {6, 6}, {7, 7}, {8, 16}, {18, 10}, {20, 12}, {21, 13}, {22, 14}, {23, 15}}};
inline constexpr size_t stack_pointer = 2, program_counter = 3, link = 3;
inline constexpr uint64_t address_mask = UINT64_MAX;

inline std::optional<Call> call_before(std::string_view code) {
    if (code[3] == '\xe8') return Call{Call::direct, last_word(code)};
    if (code.substr(2, 2) == "\xff\x15") return Call{Call::through_pointer, last_word(code)};
    for (const size_t length : {2, 3, 4, 6, 7}) {
        if (code[longest_call - length] == '\xff' && (code[longest_call - length + 1] & 0x38) == 0x10)
            return Call{};
    }
    return std::nullopt;
}

inline std::optional<Call> stub_at(std::string_view code) {
    for (const std::string_view start :
         {"\xff\x25", "\xf3\x0f\x1e\xfa\xff\x25", "\xf3\x0f\x1e\xfa\xf2\xff\x25"}) {
        const std::string_view jump = code.substr(0, start.size() + sizeof(int32_t));
        if (jump.starts_with(start)) return Call{Call::through_pointer, last_word(jump) + std::ssize(jump)};
    }
    return std::nullopt;
}

#elif defined(__aarch64__)

inline constexpr std::array<Register, 4> registers{{{29, 29}, {30, 30}, {31, 31}, {32, -1}}};
inline constexpr size_t stack_pointer = 2, program_counter = 3, link = 1;
inline constexpr uint64_t address_mask = (uint64_t{1} << 48) - 1;  // without its signature

inline std::optional<Call> call_before(std::string_view code) {
    const auto word = static_cast<uint32_t>(last_word(code));
    if (word >> 26 == 0x25) return Call{Call::direct, (static_cast<int32_t>(word << 6) >> 4) - 4};
    if ((word & 0xfeff'f000) == 0xd63f'0000) return Call{};
    return std::nullopt;
}

#elif defined(__powerpc64__)

inline constexpr std::array<Register, 5> registers{{{0, 0}, {1, 1}, {31, 31}, {32, -1}, {36, 65}}};
inline constexpr size_t stack_pointer = 1, program_counter = 3, link = 4;
inline constexpr uint64_t address_mask = UINT64_MAX;

// A local call skips its function's first instructions, so its target says nothing.
inline std::optional<Call> call_before(std::string_view code) {
    const auto word = static_cast<uint32_t>(last_word(code));
    if ((word >> 26 == 18 || word >> 26 == 19) && (word & 1) != 0) return Call{};
    return std::nullopt;
}

#else
#error "rankscope does not know this CPU's registers"
#endif

#ifndef __x86_64__
inline std::optional<Call> stub_at(std::string_view) {
    return std::nullopt;
}
#endif

using Registers = std::array<uint64_t, registers.size()>;  // 0 where a value is not known

constexpr uint64_t perf_mask() {
    uint64_t mask = 0;
    for (const Register& each : registers) mask |= uint64_t{1} << each.in_perf;
    return mask;
}

}  // namespace rankscope::sampling::cpu
