#include "preload/counters/cpu_id.hpp"

#include <fmt/format.h>

#include "config/system/kernel_files.hpp"
#include "config/text/text.hpp"

namespace rankscope::counters {

std::string cpu_id() {
    const auto field = [](std::string_view name) { return kernel_setting("/proc/cpuinfo", name); };
    if (const std::string vendor = field("vendor_id"); !vendor.empty())
        return fmt::format("{}-{}-{:X}", vendor, field("cpu family"),
                           parse_number(field("model\t")).value_or(0));
    const std::string implementer = field("CPU implementer");
    return implementer.empty() ? field("cpu\t") : implementer + "-" + field("CPU part");
}

std::string cpu_revision() {
    const auto variant = parse_number(kernel_setting("/proc/cpuinfo", "CPU variant"));
    return variant ? fmt::format("-r{}p{}", *variant, kernel_setting("/proc/cpuinfo", "CPU revision")) : "";
}

}  // namespace rankscope::counters
