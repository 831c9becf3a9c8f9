#pragma once

#include "preload/counters/event.hpp"

namespace rankscope::counters {

// A performance monitoring unit, as sysfs describes it.
struct Pmu {
    std::string name;
    uint32_t type;
    bool is_core;
    std::vector<int> home_cpus;  // an uncore PMU is opened on each of these

    std::string path(const std::string& file) const;
};

// The PMUs of this machine.
class Pmus {
public:
    Pmus();

    bool has_core() const { return !cores_.empty(); }
    const Pmu* with_type(uint32_t type) const;

    // Encodes `pmu/terms/`. A name without its number, such as uncore_imc, means all such PMUs. Throws
    // BadName.
    Event encode(const std::string& pmu_name, const std::string& terms) const;
    // The events that the PMUs name themselves.
    std::vector<CatalogEntry> catalog() const;

    // Gives each term the encodings that it needs here: one per core type, or one term per home CPU.
    void place(Event& event) const;
    // Sets the bit by which an Arm PMU lets user space read the counter.
    void request_user_access(Encoding& encoding) const;

private:
    void place_on_cores(Term& term, Event& event) const;

    std::vector<Pmu> all_;
    std::vector<Pmu> cores_;
};

// An uncore event whose home CPUs lie on several sockets becomes one event for each.
std::vector<Event> split_by_socket(const Event& event);

// As in "GenuineIntel-6-8F" (vendor, family, model) or "0x41-0xd4f" (implementer, part).
std::string cpu_id();

}  // namespace rankscope::counters
