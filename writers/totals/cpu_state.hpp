#pragma once

#include <cstddef>
#include <cstdint>

namespace rankscope::totals {

// What the kernel is doing with a thread.
enum class CpuState : uint8_t { user, kernel, blocked, waiting_for_cpu };
inline constexpr size_t cpu_states = 4;

}  // namespace rankscope::totals
