#include "config/table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <strings.h>

// toml++ asserts things of the text that it checks only later, as for a lone "[". With NDEBUG it assumes
// them.
#undef NDEBUG
#define TOML_ASSERT(condition) static_cast<void>(0)
#include <toml++/toml.h>

#include <algorithm>
#include <set>

#include "config/text/misspelling.hpp"
#include "config/text/text.hpp"

namespace rankscope::config {

using Path = std::vector<std::string>;

namespace {

// The parser recurses once per part of a dotted key, and puts no limit on them itself.
constexpr ptrdiff_t most_dots_in_a_line = 256;

Path extended(Path path, std::string_view key) {
    path.emplace_back(key);
    return path;
}

std::string dotted(const Path& path) {
    return fmt::format("{}", fmt::join(path, "."));
}

void refuse_deep_nesting(std::string_view text, const std::string& origin) {
    size_t line = 1;
    ptrdiff_t dots = 0;
    for (char letter : text) {
        if (letter == '\n') {
            ++line;
            dots = 0;
        } else if (letter == '.' && ++dots > most_dots_in_a_line) {
            throw Error(fmt::format("{}:{}", origin, line),
                        fmt::format("more than {} dots in one line", most_dots_in_a_line));
        }
    }
}

}  // namespace

struct Table::Document {
    std::string origin;
    toml::table root;
    std::set<Path> declared;

    std::string place(const toml::source_region& source) const {
        return fmt::format("{}:{}", origin, source.begin.line);
    }

    const toml::node* find(const Path& path) const {
        const toml::node* node = &root;
        for (const std::string& key : path) {
            node = node != nullptr && node->is_table() ? node->as_table()->get(key) : nullptr;
        }
        return node;
    }

    template <typename Fits>
    const toml::node* declare(const Path& path, std::string_view expected, Fits fits) {
        declared.insert(path);
        const toml::node* node = find(path);
        if (node != nullptr && !fits(*node)) {
            throw Error(place(node->source()), fmt::format("'{}' must be {}", dotted(path), expected));
        }
        return node;
    }

    Text text(const toml::node& node) const { return {node.as_string()->get(), place(node.source())}; }

    // Prefers a key of the same table, but a key may also be right and stand in the wrong table.
    std::string advice(const Path& parent, std::string_view key) const {
        Path siblings;
        Path all;
        for (const Path& path : declared) {
            all.push_back(path.back());
            if (Path(path.begin(), path.end() - 1) == parent) siblings.push_back(path.back());
        }
        if (std::string sibling = suggestion(key, siblings); !sibling.empty()) return sibling;
        if (auto other = likely_intended(key, all)) {
            Path path = *std::find_if(declared.begin(), declared.end(),
                                      [&](const Path& known) { return known.back() == *other; });
            path.pop_back();
            return fmt::format("; did you mean '{}' {}?", *other,
                               path.empty() ? "above the first table" : "in [" + dotted(path) + "]");
        }
        return fmt::format("; the keys here are: {}", fmt::join(siblings, ", "));
    }

    void refuse_undeclared(const toml::table& table, const Path& parent) const {
        for (const auto& [key, node] : table) {
            const Path path = extended(parent, key.str());
            if (!declared.contains(path)) {
                throw Error(place(key.source()),
                            fmt::format("unknown key '{}'{}", dotted(path), advice(parent, key.str())));
            }
            if (node.is_table()) refuse_undeclared(*node.as_table(), path);
        }
    }
};

void Table::parse(std::string_view text, const std::string& origin, const std::function<void(Table)>& read) {
    if (text.find('\0') != std::string_view::npos) {
        throw Error(origin + ":1", "holds NUL bytes, as UTF-16 does; save it as UTF-8");
    }
    refuse_deep_nesting(text, origin);
    Document document{origin, {}, {}};
    try {
        document.root = toml::parse(text);
    } catch (const toml::parse_error& error) {
        throw Error(document.place(error.source()), std::string(error.description()));
    }
    read(Table(document, {}));
    document.refuse_undeclared(document.root, {});
}

Table Table::table(const std::string& key) {
    document_->declare(extended(path_, key), "a table",
                       [](const toml::node& node) { return node.is_table(); });
    return {*document_, extended(path_, key)};
}

std::optional<bool> Table::boolean(const std::string& key) {
    const auto* node = document_->declare(extended(path_, key), "true or false",
                                          [](const toml::node& node) { return node.is_boolean(); });
    return node != nullptr ? node->value<bool>() : std::nullopt;
}

std::optional<int64_t> Table::integer(const std::string& key, int64_t least, int64_t most) {
    const auto* node = document_->declare(
        extended(path_, key), fmt::format("a whole number from {} to {}", least, most),
        [&](const toml::node& node) {
            return node.is_integer() && *node.value<int64_t>() >= least && *node.value<int64_t>() <= most;
        });
    return node != nullptr ? node->value<int64_t>() : std::nullopt;
}

std::optional<double> Table::number(const std::string& key, double least, double most) {
    const auto* node =
        document_->declare(extended(path_, key), fmt::format("a number from {} to {}", least, most),
                           [&](const toml::node& node) {
                               const auto value = node.is_number() ? node.value<double>() : std::nullopt;
                               return value && *value >= least && *value <= most;
                           });
    return node != nullptr ? node->value<double>() : std::nullopt;
}

std::optional<Text> Table::text(const std::string& key) {
    const auto* node = document_->declare(extended(path_, key), "a string in quotes",
                                          [](const toml::node& node) { return node.is_string(); });
    if (node == nullptr) return std::nullopt;
    return document_->text(*node);
}

std::optional<Text> Table::text_or_integer(const std::string& key) {
    const toml::node* node = document_->find(extended(path_, key));
    if (node == nullptr || !node->is_integer()) return text(key);
    document_->declared.insert(extended(path_, key));
    return Text{std::to_string(node->as_integer()->get()), place(key)};
}

std::optional<std::vector<Text>> Table::texts(const std::string& key) {
    const auto* node = document_->declare(
        extended(path_, key), R"(a list of strings, such as ["a", "b"])", [](const toml::node& node) {
            return node.is_array() && (node.as_array()->empty() || node.is_homogeneous<std::string>());
        });
    if (node == nullptr) return std::nullopt;
    std::vector<Text> texts;
    for (const toml::node& element : *node->as_array()) texts.push_back(document_->text(element));
    return texts;
}

std::optional<size_t> Table::choice(const std::string& key, const std::vector<std::string>& choices) {
    const std::optional<Text> chosen = text(key);
    if (!chosen) return std::nullopt;
    for (size_t index = 0; index < choices.size(); ++index) {
        if (strcasecmp(choices[index].c_str(), chosen->value.c_str()) == 0) return index;
    }
    throw Error(chosen->place, fmt::format("'{}' must be one of \"{}\"", dotted(extended(path_, key)),
                                           fmt::join(choices, "\", \"")));
}

std::vector<std::string> Table::keys() const {
    std::vector<std::string> keys;
    if (const toml::node* node = document_->find(path_)) {
        for (const auto& [key, value] : *node->as_table()) keys.emplace_back(key.str());
    }
    return keys;
}

std::string Table::place(const std::string& key) const {
    const toml::node* node = document_->find(extended(path_, key));
    return node != nullptr ? document_->place(node->source()) : document_->origin;
}

}  // namespace rankscope::config
