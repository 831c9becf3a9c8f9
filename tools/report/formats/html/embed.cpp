#include "tools/report/formats/html/embed.hpp"

namespace rankscope::report {
namespace {

constexpr size_t longest_text = 400;
constexpr size_t longest_list = 16;

}  // namespace

void shorten(Json& json) {
    if (json.is_string() && json.get_ref<std::string&>().size() > longest_text) {
        json = json.get<std::string>().substr(0, longest_text) + "...";
    }
    if (json.is_array() && json.size() > longest_list) json.erase(json.begin() + longest_list, json.end());
    if (!json.is_structured()) return;
    for (Json& part : json) shorten(part);
}

// Only "<" could end the element.
size_t embed(const Json& json, std::ostream& out) {
    size_t size = 0;
    for (const char letter : to_text(json)) {
        letter == '<' ? out << "\\u003c" : out << letter;
        size += letter == '<' ? 6 : 1;
    }
    return size;
}

void embed(const Listing& listing, size_t bytes, std::ostream& out) {
    out << "{\"size\":" << listing.size << ",\"rows\":[";
    for (size_t index = 0, size = 0; index < listing.size && size < bytes; ++index) {
        Json entry = listing.entry(index);
        if (entry.is_object()) entry.erase("regions");
        shorten(entry);
        if (index > 0) out << ',';
        size += embed(entry, out);
    }
    out << "]}";
}

}  // namespace rankscope::report
