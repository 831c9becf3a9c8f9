#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace rankscope::config {

// A fault in the config. Its text starts with the place, as in "rankscope.toml:3: ...".
class Error : public std::runtime_error {
public:
    Error(const std::string& place, const std::string& cause) : std::runtime_error(place + ": " + cause) {}
};

// A string with its place, for checks that can only be made later.
struct Text {
    std::string value;
    std::string place;
};

// One table of a TOML document. Each getter declares a key, and gives nothing if the key is absent.
// Keys that no getter has declared are refused once the whole document has been read.
class Table {
public:
    // Parses `text` and hands its root to `read`. `origin` names the document in messages.
    static void parse(std::string_view text, const std::string& origin,
                      const std::function<void(Table)>& read);

    Table table(const std::string& key);
    std::optional<bool> boolean(const std::string& key);
    std::optional<int64_t> integer(const std::string& key, int64_t least, int64_t most);
    std::optional<double> number(const std::string& key, double least, double most);
    std::optional<Text> text(const std::string& key);
    // For a list that may be a single number, and then needs no quotes.
    std::optional<Text> text_or_integer(const std::string& key);
    std::optional<std::vector<Text>> texts(const std::string& key);
    // The index of the value among `choices`.
    std::optional<size_t> choice(const std::string& key, const std::vector<std::string>& choices);

    // For tables whose keys are the user's own names.
    std::vector<std::string> keys() const;
    std::string place(const std::string& key) const;

private:
    struct Document;
    Table(Document& document, std::vector<std::string> path) : document_(&document), path_(std::move(path)) {}

    Document* document_;
    std::vector<std::string> path_;
};

// Leaves the setting as it was if the key was absent.
template <typename Setting, typename Value>
void assign(Setting& setting, std::optional<Value> value) {
    if (value) setting = static_cast<Setting>(std::move(*value));
}

}  // namespace rankscope::config
