#pragma once

#include <optional>

#include "preload/counters/pmus.hpp"
#include "preload/counters/presets.hpp"

namespace rankscope::counters {

// Turns names into encodings, without asking the kernel whether it can count them.
class EventNames {
public:
    // Presets are those for `cpu`, or for this machine's if that is empty. Throws config::Error.
    explicit EventNames(const std::vector<config::Text>& preset_files, std::string cpu = "");

    // Throws config::Error.
    Event resolve(const config::Text& name);

    // The presets that serve the CPU.
    std::vector<CatalogEntry> preset_catalog();
    const Pmus& pmus() const { return pmus_; }

private:
    Event qualified(std::string name, int depth);
    Event unqualified(const std::string& name, int depth);
    std::optional<Event> plain(const std::string& name) const;
    std::optional<Event> preset(const std::vector<Preset>& presets, const std::string& name, int depth);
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
