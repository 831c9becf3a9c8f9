#include "tools/runs/overrides.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cstdlib>
#include <iomanip>
#include <map>
#include <sstream>
#include <utility>

#include "config/text/text.hpp"

namespace rankscope::tools {
namespace {

std::string toml_string(const std::string& text) {
    return (std::ostringstream() << std::quoted(text)).str();
}

// Commas between slashes belong to the event, as in cpu/event=1,umask=2/.
std::string event_list(const std::vector<std::string>& arguments) {
    std::vector<std::string> events;
    for (const std::string& argument : arguments) {
        std::string event;
        for (char letter : argument + ",") {
            if (letter != ',' || std::count(event.begin(), event.end(), '/') % 2 != 0) {
                event += letter;
            } else if (const std::string name = trimmed(std::exchange(event, "")); !name.empty()) {
                events.push_back(toml_string(name));
            }
        }
        if (!event.empty()) throw std::runtime_error(fmt::format("-e {}: a '/' is not closed", argument));
    }
    return fmt::format("[{}]", fmt::join(events, ", "));
}

// Not so a range of ranks or a date, which have the same characters.
bool is_number(std::string text) {
    if (text.empty() || text.find_first_not_of("+-0123456789._e") != std::string::npos) return false;
    std::erase(text, '_');
    char* end = nullptr;
    std::strtod(text.c_str(), &end);
    return *end == '\0';
}

// The shell takes the quotes off a string before we see it.
std::string toml_value(const std::string& text) {
    const bool is_toml =
        text == "true" || text == "false" || text.find_first_of("[{\"'") == 0 || is_number(text);
    return is_toml ? text : toml_string(text);
}

}  // namespace

std::string overrides(const std::optional<std::vector<std::string>>& events,
                      const std::vector<std::string>& settings) {
    std::map<std::string, std::string> values;
    for (const std::string& setting : settings) {
        const size_t equals = setting.find('=');
        if (equals == std::string::npos)
            throw std::runtime_error(fmt::format("--set {}: write KEY=VALUE", setting));
        values[trimmed(setting.substr(0, equals))] = toml_value(trimmed(setting.substr(equals + 1)));
    }
    if (events) values["counters.events"] = event_list(*events);
    std::string lines;
    for (const auto& [key, value] : values) lines += fmt::format("{} = {}\n", key, value);
    return lines;
}

}  // namespace rankscope::tools
