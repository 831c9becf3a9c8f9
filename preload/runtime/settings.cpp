#include "preload/runtime/settings.hpp"

#include <unistd.h>

#include <cstdio>
#include <ctime>

#include "config/environment/job.hpp"
#include "preload/runtime/say.hpp"
#include "preload/shim/interface.hpp"

namespace rankscope {

namespace {

// A program may work for hours before its first call, and the file may have been edited meanwhile.
bool has_just_started() {
    constexpr time_t most_seconds = 30;
    return time(nullptr) - rankscope_shim.loaded_at < most_seconds;
}

config::Config load() try {
    return config::load_for_run(rankscope_shim.start_directory);
} catch (const config::Error& error) {
    stop_job(error);
    try {
        return config::with_output_for_run({}, rankscope_shim.start_directory);
    } catch (const config::Error&) {
        return {};
    }
}

}  // namespace

const config::Config& settings() {
    // Never destroyed: recording goes on through the application's static destructors.
    static const auto* const loaded = new config::Config(load());
    return *loaded;
}

void stop_job(const config::Error& error) {
    if (!has_just_started()) {
        say_once_per_job(std::string(error.what()) +
                         "; the job is under way, so it runs on without this config");
        return;
    }
    // Rank 0 speaks for all, and the launcher then ends the others. They speak only if that does not happen.
    if (this_job().rank != 0) sleep(8);
    std::fflush(nullptr);
    say(error.what());
    _exit(1);
}

}  // namespace rankscope
