#pragma once

#include <optional>

#include "preload/counters/pmus.hpp"
#include "preload/counters/presets.hpp"

namespace rankscope::counters {

struct DefaultEvent {
    const char* name;
    uint32_t type;
    uint64_t config;
    const char* description;
};

// libpfm4 has the other generic events. The defaults do without the time that it takes to start.
inline constexpr DefaultEvent default_events[] = {
    {"cycles", PERF_TYPE_HARDWARE, PERF_COUNT_HW_CPU_CYCLES, "Core clock cycles"},
    {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS, "Instructions retired"},
    {"task-clock", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_TASK_CLOCK, "Time on a CPU"},
    {"page-faults", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS, "Page faults"},
    {"context-switches", PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES, "Context switches"},
};

// Turns names into encodings, without asking the kernel whether it can count them.
class EventNames {
public:
    // Presets are those for `cpu`, or for this machine's if that is empty. Throws config::Error.
    explicit EventNames(const std::vector<config::Text>& preset_files, std::string cpu = "");

    // Throws config::Error.
    Event resolve(const config::Text& name);

    // The presets of that name that serve the CPU, the user's first.
    std::vector<const Preset*> definitions_of(const std::string& name);
    std::string description_of(const std::string& name);
    std::vector<CatalogEntry> preset_catalog(Preset::Kind kind);
    const Pmus& pmus() const { return pmus_; }

private:
    Event qualified(const config::Text& name, int depth);
    Event unqualified(const std::string& name, int depth);
    std::optional<Event> plain(const std::string& name) const;
    std::optional<Event> native(const std::string& name);
    std::vector<const Preset*> entries_of(const std::string& name);
    Event expand(const Preset& preset, int depth);
    [[noreturn]] void refuse_unknown(const std::string& name);
    const std::vector<Preset>& shipped();
    const std::string& cpu();

    Pmus pmus_;
    std::vector<Preset> own_;
    // The default events need neither of these, and a job starts sooner without.
    std::optional<std::vector<Preset>> shipped_;
    std::string cpu_;
    bool for_this_cpu_;
};

}  // namespace rankscope::counters
