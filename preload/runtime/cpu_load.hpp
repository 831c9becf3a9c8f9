#pragma once

#include <map>
#include <optional>
#include <set>

#include "writers/journal/definitions.hpp"

namespace rankscope {

// Measures who else has had a claim on the process's CPUs since it was made.
class CpuLoadMeter {
public:
    CpuLoadMeter();

    // Nothing if the kernel does not tell of all those CPUs. The companion's time counts as the process's.
    std::optional<journal::CpuLoad> read(const std::set<uint32_t>& cpus, uint64_t companion_ns) const;

private:
    std::map<uint32_t, uint64_t> idle_ns_;  // by CPU
    uint64_t time_ns_;
    uint64_t process_ns_;
    uint64_t children_ns_;
    uint64_t throttled_ns_;
};

}  // namespace rankscope
