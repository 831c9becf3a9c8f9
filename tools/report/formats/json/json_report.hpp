#pragma once

#include <functional>
#include <nlohmann/json.hpp>

#include "tools/report/model/report.hpp"

namespace rankscope::report {

using Json = nlohmann::ordered_json;

// A list in the JSON report. Its entries are made one by one, as there may be millions.
struct Listing {
    size_t size;
    std::function<Json(size_t)> entry;
};

// The JSON report, from which CSV, the page and comparisons are made too. It refers to the Report.
struct JsonReport {
    explicit JsonReport(const Report& report);

    static std::vector<std::string> list_names();

    Json head;
    std::vector<std::pair<std::string, Listing>> listings;
};

// Bytes that are not UTF-8 become replacement characters.
std::string to_text(const Json& json);

}  // namespace rankscope::report
