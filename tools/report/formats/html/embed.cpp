#include "tools/report/formats/html/embed.hpp"

#include <fmt/format.h>

namespace rankscope::report {
namespace {

constexpr size_t longest_text = 600;
constexpr size_t longest_list = 32;

}  // namespace

std::string shortened(const std::string& text) {
    return text.size() > longest_text ? text.substr(0, longest_text) + "..." : text;
}

void shorten(Json& json) {
    if (json.is_string()) json = shortened(json.get_ref<std::string&>());
    if (json.is_number_float())
        json = std::strtod(fmt::format("{:.9g}", json.get<double>()).c_str(), nullptr);
    if (json.is_array() && json.size() > longest_list) json.erase(json.begin() + longest_list, json.end());
    if (!json.is_structured()) return;
    for (Json& part : json) shorten(part);
}

// Only "<" could end the element.
std::string embed(const Json& json) {
    const std::string plain = to_text(json);
    std::string text;
    size_t done = 0;
    for (size_t at = 0; (at = plain.find('<', done)) != std::string::npos; done = at + 1)
        text.append(plain, done, at - done).append("\\u003c");
    return text.append(plain, done);
}

Json first_entries(const Listing& listing, size_t bytes) {
    Json rows = Json::array();
    for (size_t index = 0, size = 0; index < listing.size && size < bytes; ++index) {
        Json entry = listing.entry(index);
        shorten(entry);
        size += embed(entry).size();
        rows.push_back(std::move(entry));
    }
    return {{"size", listing.size}, {"rows", std::move(rows)}};
}

}  // namespace rankscope::report
