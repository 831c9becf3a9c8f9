#pragma once

#include <optional>

#include "preload/counters/cpu_id.hpp"
#include "preload/counters/pmu.hpp"

namespace rankscope::counters {

// The PMUs of this machine.
class Pmus {
public:
    Pmus();

    bool has_core() const { return !cores_.empty(); }
    const Pmu* with_type(uint32_t type) const;

    // Encodes `pmu/terms/`. A name without its number, such as uncore_imc, means all such PMUs. Throws
    // BadName.
    Event encode(const std::string& pmu_name, const std::string& terms) const;
    // An event that some PMU names, without that PMU's name, as `perf list` shows many.
    std::optional<Event> find_named(const std::string& name) const;
    // The events that the PMUs name themselves.
    std::vector<CatalogEntry> catalog() const;

    // Gives each term the encodings that it needs here: one per core type, or one term per home CPU.
    void place(Event& event) const;
    void request_user_access(Encoding& encoding) const;

private:
    void place_on_cores(Term& term, Event& event) const;
    bool is_top_down_metric(const Encoding& encoding) const;

    std::vector<Pmu> all_;
    std::vector<Pmu> cores_;
};

// An uncore event whose home CPUs lie on several sockets becomes one event for each.
std::vector<Event> split_by_socket(const Event& event);

}  // namespace rankscope::counters
