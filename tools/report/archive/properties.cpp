#include <algorithm>
#include <nlohmann/json.hpp>

#include "tools/report/archive/definitions.hpp"
#include "tools/report/archive/reader.hpp"

namespace rankscope::report {
namespace {

nlohmann::json list_property(const Definitions& definitions, const std::string& name) {
    const std::string text = definitions.property(name);
    return text.empty() ? nlohmann::json::array() : nlohmann::json::parse(text);
}

void describe_counter(const nlohmann::json& entry, std::vector<Counter>& counters) {
    const std::string name = entry.at("name");
    auto counter = std::find_if(counters.begin(), counters.end(),
                                [&](const Counter& known) { return known.name == name; });
    if (counter == counters.end()) counter = counters.insert(counter, {name, "", "", "", none});
    counter->status = counter->column == none ? "unavailable" : entry.at("status");
    if (entry.contains("reason") && entry["reason"].is_string()) counter->reason = entry["reason"];
}

}  // namespace

void interpret_properties(Definitions& definitions) try {
    definitions.complete = definitions.property("RANKSCOPE::COMPLETE") != "false";
    for (const auto& note : list_property(definitions, "RANKSCOPE::NOTES")) definitions.notes.push_back(note);
    for (const auto& entry : list_property(definitions, "RANKSCOPE::COUNTERS")) {
        describe_counter(entry, definitions.counters);
    }
    if (definitions.property("OTF2::MPI_COMMUNICATION_COMPLETE") == "false") {
        definitions.notes.emplace_back(
            "The trace may lack messages, so messages and waits are lower bounds.");
    }
} catch (const nlohmann::json::exception& error) {
    throw Damage(std::string("a property is malformed: ") + error.what());
}

}  // namespace rankscope::report
