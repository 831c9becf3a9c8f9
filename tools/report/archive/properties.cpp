#include <nlohmann/json.hpp>

#include "tools/report/archive/counter_entries.hpp"
#include "tools/report/archive/reader.hpp"

namespace rankscope::report {
namespace {

nlohmann::json list_property(const Definitions& definitions, const std::string& name) {
    const std::string text = definitions.property(name);
    return text.empty() ? nlohmann::json::array() : nlohmann::json::parse(text);
}

}  // namespace

void interpret_properties(Definitions& definitions) try {
    definitions.complete = definitions.property("RANKSCOPE::COMPLETE") != "false";
    for (const auto& note : list_property(definitions, "RANKSCOPE::NOTES")) definitions.notes.push_back(note);
    interpret_counter_entries(definitions);
    if (definitions.property("OTF2::MPI_COMMUNICATION_COMPLETE") == "false") {
        definitions.notes.emplace_back(
            "The trace may lack messages, so messages and waits are lower bounds.");
    }
} catch (const nlohmann::json::exception& error) {
    throw Damage(std::string("a property is malformed: ") + error.what());
}

}  // namespace rankscope::report
