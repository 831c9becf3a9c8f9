// The parameters of the viewer's requests. No server runs.

#include "tools/report/view/requests.hpp"

#include <future>
#include <thread>

#include "tests/fuzz/target.hpp"
#include "tools/report/analyse.hpp"
#include "tools/report/formats/html/sources.hpp"
#include "tools/report/timeline/index.hpp"

namespace {

using namespace rankscope::report;

// An analysis lasts only as long as its callback, so a thread stays in that.
const Analysis& lasting_analysis() {
    static std::promise<const Analysis*> made;
    std::thread([] {
        Options options;
        options.alone = true;
        options.threads = 1;
        options.detail = Detail::timeline;
        options.on_events = [](const Analysis& analysis) {
            made.set_value(&analysis);
            while (true) std::this_thread::sleep_for(std::chrono::hours(1));
        };
        analyse("runs/trace", options);
    }).detach();
    return *made.get_future().get();
}

}  // namespace

// As in "picture?from=0&to=100".
void fuzz(std::string_view input) {
    static const TimelineIndex index(lasting_analysis());
    static const Sources sources(index.analysis(), {});
    const std::string subject = take_until(input, '?');
    Parameters parameters;
    while (!input.empty()) {
        const std::string name = take_until(input, '=');
        parameters[name] = take_until(input, '&');
    }
    if (subject == "picture") answer_picture(index, parameters);
    if (subject == "statistics") answer_statistics(index, parameters);
    if (subject == "source") answer_source(sources, parameters);
}
