#include "tools/report/read/definition_steps.hpp"

#include <nlohmann/json.hpp>

#include "writers/otf2/common/names.hpp"

namespace rankscope::report {
namespace {

void open_totals(Definitions& definitions) {
    const std::string mode = definitions.property(otf2::names::mode);
    if (mode == otf2::names::profile_mode) definitions.mode = Definitions::Mode::profile;
    if (mode == otf2::names::mixed_mode) definitions.mode = Definitions::Mode::trace_then_totals;
    const std::filesystem::path path =
        std::filesystem::path(definitions.anchor).replace_filename(archive_files::totals);
    if (mode.empty()) return;
    if (definitions.mode == Definitions::Mode::trace && !exists(path)) {
        definitions.notes.push_back(std::string(archive_files::totals) +
                                    " is missing, so there are no samples.");
    } else {
        definitions.totals = std::make_shared<totals::FileReader>(path);
    }
}

}  // namespace

void interpret_properties(Definitions& definitions) try {
    definitions.complete = definitions.property(otf2::names::complete) != "false";
    if (const std::string untraced = definitions.property(otf2::names::untraced); !untraced.empty())
        nlohmann::json::parse(untraced).get_to(definitions.untraced);
    // What was traced may be whole.
    if (!definitions.untraced.empty())
        definitions.complete = definitions.property(otf2::names::cut_short) != "true";
    if (const std::string notes = definitions.property(otf2::names::notes); !notes.empty()) {
        for (const auto& note : nlohmann::json::parse(notes)) definitions.notes.push_back(note);
    }
    interpret_counter_entries(definitions);
    open_totals(definitions);
    if (definitions.mode == Definitions::Mode::trace &&
        definitions.property(otf2::names::messages_complete) == "false") {
        definitions.notes.emplace_back(
            "The trace may lack messages, so messages and waits are lower bounds.");
    }
} catch (const nlohmann::json::exception& error) {
    throw Damage(std::string("a property is malformed: ") + error.what());
}

}  // namespace rankscope::report
