#include "preload/runtime/settings.hpp"

#include <unistd.h>

#include <cstdio>

#include "preload/runtime/say.hpp"
#include "preload/shim/interface.hpp"
#include "preload/shim/launcher_rank.hpp"

namespace rankscope {

const config::Config& settings() {
    try {
        // Never destroyed: recording goes on through the application's static destructors.
        static const auto* const loaded =
            new config::Config(config::load_for_run(rankscope_shim.start_directory));
        return *loaded;
    } catch (const config::Error& error) {
        stop_job(error);
    }
}

void stop_job(const config::Error& error) {
    // Rank 0 speaks for all, and the launcher then ends the others. They speak only if that does not happen.
    if (launcher_rank() != 0) sleep(8);
    std::fflush(nullptr);
    say(error.what());
    _exit(1);
}

}  // namespace rankscope
