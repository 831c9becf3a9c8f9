#include "tools/report/read/script_functions.hpp"

#include <algorithm>
#include <set>

namespace rankscope::report {
namespace {

// The functions of one name.
struct Namesakes {
    std::set<std::string> files;
    std::set<std::string> own_files;  // the program's, and not a library's
    bool has_native = false;

    // Which of a library's functions are sampled is chance, and should not change the program's names.
    bool keeps_bare_name(const std::string& file) const {
        return !has_native && (files.size() == 1 || (own_files.size() == 1 && own_files.contains(file)));
    }

    // The file's name, with as many directories as tell it from the others.
    std::string shortest_path(const std::string& file) const {
        for (size_t slash = file.rfind('/'); slash != std::string::npos && slash != 0;
             slash = file.rfind('/', slash - 1)) {
            const std::string_view end = std::string_view(file).substr(slash);
            const auto ends_alike = [&](const std::string& other) {
                return other.ends_with(end) || other == end.substr(1);
            };
            if (std::ranges::count_if(files, ends_alike) == 1) return std::string(end.substr(1));
        }
        return file;
    }
};

}  // namespace

void tell_script_functions_apart(std::vector<Site>& sites, const std::vector<bool>& is_in_script) {
    std::map<std::string, Namesakes> by_name;
    for (size_t index = 0; index < sites.size(); ++index) {
        const Place& place = sites[index].place;
        // A name with spaces, as "pickling in mpi4py", is ours: one function with its callers' places.
        if (!is_in_script[index] || place.function.find(' ') != std::string::npos) continue;
        Namesakes& namesakes = by_name[place.function];
        namesakes.files.insert(place.file);
        // Python's own generated code is in files such as "<string>" and "<frozen os>".
        if (!sites[index].is_in_library && !place.file.starts_with('<'))
            namesakes.own_files.insert(place.file);
    }
    for (size_t index = 0; index < sites.size(); ++index) {
        if (is_in_script[index] || sites[index].module == none) continue;
        if (const auto found = by_name.find(sites[index].place.function); found != by_name.end())
            found->second.has_native = true;
    }
    std::map<std::pair<std::string, std::string>, std::string> names;
    for (const auto& [name, namesakes] : by_name) {
        for (const std::string& file : namesakes.files) {
            if (!namesakes.keeps_bare_name(file))
                names[{name, file}] = name + " [" + namesakes.shortest_path(file) + "]";
        }
    }
    for (size_t index = 0; index < sites.size(); ++index) {
        if (!is_in_script[index]) continue;
        Place& place = sites[index].place;
        if (const auto found = names.find({place.function, place.file}); found != names.end())
            place.function = found->second;
    }
}

}  // namespace rankscope::report
