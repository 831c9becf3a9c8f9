#pragma once

#include "config/system/kernel_files.hpp"
#include "preload/counters/event.hpp"

namespace rankscope::counters {

// A performance monitoring unit, as its directory in sysfs describes it.
struct Pmu {
    std::string name;
    uint32_t type = 0;
    bool is_core = false;
    std::vector<int> home_cpus{};  // an uncore PMU is opened on each of these

    static std::vector<Pmu> of_this_machine();

    // The text of one of its files, or empty.
    std::string setting(const std::string& file) const { return kernel_setting(path(file)); }
    std::vector<std::string> named_events() const;

    // Encodes terms such as "event=0x3c,edge", and gives `event` the unit of a named one. Throws BadName.
    perf_event_attr encode(const std::string& terms, Event& event) const;
    // Gives an energy event that was encoded elsewhere its unit.
    void take_unit_of_same_code(Event& event) const;
    // Sets the bit by which an Arm PMU lets user space read the counter.
    void request_user_access(perf_event_attr& attr) const;
    // What the kernel makes of a generic event, as in " = cpu/event=0x3c/". Empty where it does not tell.
    std::string meaning_of_generic(uint64_t generic) const;

private:
    std::string path(const std::string& file) const;
    void take_unit(const std::string& named_event, Event& event) const;
};

}  // namespace rankscope::counters
