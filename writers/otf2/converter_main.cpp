// rankscope-convert JOURNAL: started by a traced process, to write its share of the archive.
// Standard input is a socket that closes when the process ends. Standard output is the locked run file.

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>

#include "writers/otf2/finish.hpp"

namespace {

// The application's sockets and pipes must close when the application does.
void close_inherited_files() {
    std::vector<int> descriptors;
    std::error_code no_proc;
    for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd", no_proc)) {
        descriptors.push_back(std::stoi(entry.path().filename()));
    }
    for (int descriptor : descriptors) {
        if (descriptor > STDERR_FILENO) close(descriptor);
    }
}

}  // namespace

int main(int argc, char** argv) try {
    if (argc != 2) {
        std::fputs(
            "rankscope-convert is run by the tracer. To convert journals by hand, use: rankscope recover\n",
            stderr);
        return 2;
    }
    // Out of the application's process group, so that the launcher's signals do not reach it.
    setsid();
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    std::signal(SIGXFSZ, SIG_IGN);
    std::signal(SIGPIPE, SIG_IGN);

    close_inherited_files();
    const rankscope::journal::File lock(fcntl(STDOUT_FILENO, F_DUPFD, STDERR_FILENO + 1));
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);

    char nothing = 0;
    TEMP_FAILURE_RETRY(read(STDIN_FILENO, &nothing, 1));
    const std::filesystem::path stem = argv[1];
    using rankscope::journal::RunDirectory;
    const RunDirectory run = RunDirectory::of_journal(stem);
    std::string warning;
    try {
        warning = rankscope::otf2::finish_process(stem, lock);
    } catch (const std::exception& error) {
        warning = fmt::format("{}; the journals are kept for: rankscope recover {}", error.what(),
                              run.path().string());
    }
    if (!warning.empty() && run.is_first_to_say("conversion", RunDirectory::launcher_rank(stem))) {
        fmt::print(stderr, "rankscope: {}\n", warning);
    }
    return warning.empty() ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "rankscope: %s\n", error.what());
    return 1;
}
