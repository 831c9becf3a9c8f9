#include "preload/runtime/say.hpp"

#include <fmt/format.h>
#include <sys/uio.h>
#include <unistd.h>
#include <xxhash.h>

#include <memory>

#include "config/environment/launchers.hpp"
#include "preload/runtime/launch.hpp"
#include "preload/shim/interface.hpp"

namespace rankscope {
namespace {

void remove_at_exit(const std::string& path) {
    struct Mark {
        std::string path;
        pid_t maker = getpid();
    };
    const auto remove = [](int, void* data) {
        const std::unique_ptr<Mark> mark(static_cast<Mark*>(data));
        if (mark->maker == getpid()) unlink(mark->path.c_str());
    };
    on_exit(remove, new Mark{path});
}

// The directory in which the job started is the one that all hosts are most likely to share.
bool is_first_with(std::string_view cause) {
    const Launch launch = Launch::from_environment();
    if (launch.alone) return launch.rank == 0;
    for (const char* directory : {rankscope_shim.start_directory, environment_value("TMPDIR", "/tmp")}) {
        const std::string mark = fmt::format("{}/.rankscope-said-{}-{:x}", directory, launch.run_id,
                                             XXH3_64bits(cause.data(), cause.size()));
        if (symlink("said", mark.c_str()) == 0) return remove_at_exit(mark), true;
        if (errno == EEXIST) return false;
    }
    return is_first_on_host();
}

}  // namespace

void say(std::string_view text) noexcept {
    auto piece = [](std::string_view bytes) { return iovec{const_cast<char*>(bytes.data()), bytes.size()}; };
    const iovec pieces[] = {piece("rankscope: "), piece(text), piece("\n")};
    [[maybe_unused]] const ssize_t written = writev(STDERR_FILENO, pieces, 3);
}

void say_once_per_job(std::string_view text, std::string_view cause) {
    if (is_first_with(cause.empty() ? text : cause)) say(text);
}

}  // namespace rankscope
