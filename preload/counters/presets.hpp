#pragma once

#include "config/table.hpp"

namespace rankscope::counters {

// What a name means on certain CPUs.
struct Preset {
    // An entry with only a description serves the other entries of its name.
    enum class Kind { sum, formula, set, description };
    struct Addend {
        int64_t weight;
        std::string event;
        std::string label;  // the vendor's name for a raw code
    };

    Kind kind;
    std::string name;
    std::string description;
    std::string caveat;
    std::vector<Addend> sum;
    std::string formula;
    std::string source;  // of the formula
    bool optional;       // the formula is left out without a word where its events cannot be counted
    std::vector<config::Text> members;  // of a set
    std::vector<std::string> cpus;      // shell patterns for cpu_id(), with or without cpu_revision()
    std::string place;
    std::string origin;  // where the definition was taken from
    bool ran_on_hardware;

    bool serves(const std::string& cpu) const;
    // Throws config::Error if it was reached through too many others.
    void check_depth(int depth) const;
};

// Both throw config::Error. A relative path starts from the config that gives it.
std::vector<Preset> read_presets(const std::vector<config::Text>& files);
std::vector<Preset> shipped_presets();

}  // namespace rankscope::counters
