#pragma once

#include "config/table.hpp"

namespace rankscope::counters {

// A name for a sum of events on certain CPUs.
struct Preset {
    struct Addend {
        uint64_t weight;
        std::string event;
        std::string label;  // the vendor's name for a raw code
    };

    std::string name;
    std::string description;
    std::vector<Addend> sum;
    std::vector<std::string> cpus;  // shell patterns for cpu_id()
    std::string place;
    std::string origin;  // where the definition was taken from
    bool ran_on_hardware;

    bool serves(const std::string& cpu) const;
};

// Both throw config::Error. A relative path starts from the config that gives it.
std::vector<Preset> read_presets(const std::vector<config::Text>& files);
std::vector<Preset> shipped_presets();

}  // namespace rankscope::counters
