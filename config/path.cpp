#include "config/path.hpp"

#include <fmt/format.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>

#include "config/environment/variables.hpp"

namespace rankscope::config {
namespace {

// Empty if there is no such user.
std::string home_of(const std::string& user) {
    if (user.empty() && *environment_value("HOME") != '\0') return environment_value("HOME");
    passwd entry{};
    passwd* found = nullptr;
    char strings[16384];
    user.empty() ? getpwuid_r(getuid(), &entry, strings, sizeof strings, &found)
                 : getpwnam_r(user.c_str(), &entry, strings, sizeof strings, &found);
    return found != nullptr ? found->pw_dir : "";
}

struct Variable {
    std::string name;  // empty if the $ starts none
    size_t length = 1;
    bool has_braces = false;
    std::optional<std::string> otherwise{};
};

// `text` starts with a $.
Variable variable_at(std::string_view text) {
    const bool has_braces = text.starts_with("${");
    const size_t start = has_braces ? 2 : 1;
    size_t end = start;
    while (end < text.size() &&
           (std::isalnum(static_cast<unsigned char>(text[end])) != 0 || text[end] == '_'))
        ++end;
    if (end == start || std::isdigit(static_cast<unsigned char>(text[start])) != 0) return {};
    const std::string name(text.substr(start, end - start));
    if (!has_braces) return {name, end};
    const size_t brace = text.find('}');
    if (brace == end) return {name, brace + 1, true};
    if (brace == std::string_view::npos || text.substr(end, 2) != ":-") return {};
    return {name, brace + 1, true, std::string(text.substr(end + 2, brace - end - 2))};
}

}  // namespace

std::string expand_path(const Text& path, Source source, const std::filesystem::path& base) {
    const std::string& text = path.value;
    const auto end_of_name = [&](size_t at) { return std::min(text.find('/', at), text.size()); };
    std::string expanded;
    const auto is_there = [&](size_t at) {
        std::error_code ignored;
        return source == Source::shell &&
               exists(base / (expanded + text.substr(at, end_of_name(at) - at)), ignored);
    };

    size_t at = 0;
    if (text.starts_with('~')) {
        expanded = home_of(text.substr(1, end_of_name(0) - 1));
        if (!expanded.empty()) {
            at = end_of_name(0);
        } else if (!is_there(0)) {
            throw Error(path.place, fmt::format("'{}' starts with the home of an unknown user", text));
        }
    }
    while (at < text.size()) {
        const Variable variable = text[at] == '$' && !is_there(at) ? variable_at(&text[at]) : Variable{};
        const char* value = environment_value(variable.name.c_str());
        if (*value != '\0') {
            expanded += value;
        } else if (variable.otherwise) {
            expanded += expand_path({*variable.otherwise, path.place}, source, base);
        } else if (!variable.name.empty() && (source == Source::file || at == 0 || variable.has_braces)) {
            throw Error(path.place,
                        fmt::format("'{}' names the variable {}, which is not set", text, variable.name));
        } else {
            if (text.compare(at, 2, "\\$") == 0) ++at;
            expanded += text.substr(at, variable.length);
        }
        at += variable.length;
    }
    return expanded;
}

std::string escape_path(const std::string& path) {
    std::string escaped;
    for (char letter : path) escaped += letter == '$' ? std::string("\\$") : std::string(1, letter);
    return escaped;
}

}  // namespace rankscope::config
