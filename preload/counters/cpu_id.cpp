#include "preload/counters/cpu_id.hpp"

#include <fmt/format.h>

#include "config/system/kernel_files.hpp"
#include "config/text/text.hpp"

namespace rankscope::counters {

std::string cpu_id() {
    const auto field = [](std::string_view name) { return kernel_setting("/proc/cpuinfo", name); };
#if defined(__x86_64__)
    return fmt::format("{}-{}-{:X}", field("vendor_id"), field("cpu family"),
                       parse_number(field("model\t")).value_or(0));
#elif defined(__aarch64__)
    return field("CPU implementer") + "-" + field("CPU part");
#else
    return field("cpu\t");
#endif
}

}  // namespace rankscope::counters
