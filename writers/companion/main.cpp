// rankscope-companion runs beside a traced process, and does for it all that touches the output directory.
// It starts with all signals blocked, since a batch system sends its warnings to each process of a job.

#include <fmt/format.h>
#include <poll.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cstdio>

#include "config/system/kernel_files.hpp"
#include "writers/clock/in_step.hpp"
#include "writers/companion/disk_room.hpp"
#include "writers/companion/journal_home.hpp"
#include "writers/companion/rank_watch.hpp"
#include "writers/copy/rescue.hpp"
#include "writers/otf2/finish.hpp"
#include "writers/otf2/publish.hpp"
#include "writers/sampling/sampler.hpp"

namespace rankscope::companion {
namespace {

using namespace journal;
using namespace messages;
using std::chrono::steady_clock;

// With the time that a copy takes, the files are then at most a second behind.
constexpr std::chrono::milliseconds copy_period{750};

// The application's sockets and pipes must close when the application does.
void close_inherited_files() {
    for (const std::string& name : files_in("/proc/self/fd")) {
        if (const int descriptor = std::stoi(name); descriptor > queue_descriptor) close(descriptor);
    }
}

// The job's limits are meant for the application. A thread's stack would be as large as `ulimit -s`.
void set_own_limits() {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, size_t{1} << 20);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
    if (rlimit files{}; getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

// For work that is made up for later if it fails.
void try_to(auto work) try { work(); } catch (const std::system_error&) {
}

class Service {
public:
    Service(const LocalJournal& local, const Start& start, const File& socket, RankWatch& watch,
            sampling::Handover* sampler)
        : local_(local),
          control_(local.control()),
          start_(start),
          socket_(socket),
          watch_(watch),
          sampler_(sampler),
          home_(local, start),
          run_(home_.welcome().directory),
          room_(control_, run_.path(), start.journal_directory) {
        room_.update();
        if (sampler_ != nullptr)
            home_.copier().take_samples_from(std::bind_front(&sampling::Handover::collect, sampler_));
        Welcome welcome = home_.welcome();
        welcome.may_read_memory =
            sampler_ == nullptr || sampling::may_read_memory(static_cast<pid_t>(start.pid));
        send(socket_, welcome);
    }

    void serve() {
        pollfd inputs[] = {{socket_.descriptor(), POLLIN, 0}, {watch_.end().descriptor(), POLLIN, 0}};
        auto& [socket, end] = inputs;
        for (;;) {
            const auto left = std::chrono::ceil<std::chrono::milliseconds>(next_copy_ - steady_clock::now());
            poll(inputs, 2, std::max(static_cast<int>(left.count()), 0));
            if (socket.revents != 0 && !answer()) socket.fd = -1;
            if (end.revents != 0 && socket.revents == 0) return;
            if (steady_clock::now() < next_copy_) continue;
            next_copy_ = steady_clock::now() + until_next(copy_period);
            try_to([&] { home_.copier().copy_all(false, [&] { watch_.look(); }); });
            room_.update();
            if (steady_clock::now() >= next_file_check_) copy_replaced_files();
            note_cpu_time(control_);
        }
    }

    void finish() {
        if (sampler_ != nullptr) sampler_->ask_to_finish();
        try {
            run_ = RunDirectory::of_journal(home_.find_stem());
        } catch (const std::runtime_error& failure) {
            // Its files may still be somewhere.
            try_to([&] {
                home_.copier().copy_all(true);
                local_.remove();
            });
            return warn({"directory", failure.what()});
        }
        attempt([&] { store_and_publish(); });
        if (home_.use().leave(run_) && start_.converts)
            attempt([&] { warn({"sealing", otf2::seal_as_last_user(run_)}); });
    }

private:
    // False if the socket has closed.
    bool answer() {
        const std::optional<std::string> message = receive(socket_);
        if (!message) return false;
        Decoder decoder(*message);
        auto handler = [this](const auto& request) { handle(request); };
        Requests::read(decoder, handler);
        return true;
    }

    void handle(const Start&) {}
    void handle(const EndIsNear&) {}
    void handle(const CopyNow&) { next_copy_ = steady_clock::now(); }
    void handle(const RaiseFlag& flag) {
        send(socket_, FlagRaised{flag.name, run_.raise_flag(flag.name) ? 0 : errno});
    }
    void handle(const Wake&) {
        control_.has_woken_companion = false;
        try_to([&] { home_.copier().store_blocks(); });
        room_.update();
        note_cpu_time(control_);
    }

    void copy_replaced_files() {
        next_file_check_ = steady_clock::now() + ModuleFile::check_period(control_.ranks);
        if (sampler_ == nullptr) return;
        for (ModuleFile* file : sampler_->files()) file->copy_if_replaced(run_.journals());
    }

    void store_and_publish() {
        home_.use().end_recording();
        JournalCopier& copier = home_.copier();
        copier.copy_all(true);
        copy_replaced_files();
        std::optional<JournalReader> journal;
        if (start_.converts && control_.wants_to_end_in_order) journal.emplace(copier.files().reader());
        copier.close();
        local_.remove();
        if (journal) warn(otf2::publish(run_, run_.journals() / start_.journal_name, std::move(*journal)));
    }

    void attempt(auto step) try { step(); } catch (const std::exception& failure) {
        warn({"failure", fmt::format("{}; the journals are kept for: rankscope recover {}", failure.what(),
                                     run_.path().string())});
    }

    // Once for each job and subject.
    void warn(const otf2::Warning& warning) const {
        if (warning.text.empty()) return;
        // On a full disk even the flag may not fit.
        if (run_.raise_flag(RunDirectory::flag_for_saying(warning.subject)) ||
            (errno != EEXIST && control_.process.rank == 0))
            std::fputs(fmt::format("rankscope: {}\n", warning.text).c_str(), stderr);
    }

    const LocalJournal& local_;
    Control& control_;
    const Start& start_;
    const File& socket_;
    RankWatch& watch_;
    sampling::Handover* sampler_;  // null if there are to be no samples
    JournalHome home_;
    RunDirectory run_;
    DiskRoom room_;
    steady_clock::time_point next_copy_ = steady_clock::now();
    steady_clock::time_point next_file_check_;
};

void refuse(const LocalJournal& local, const File& socket, const std::exception& failure) {
    const auto* of_system = dynamic_cast<const std::system_error*>(&failure);
    local.control().error = of_system != nullptr ? of_system->code().value() : ENOENT;
    local.remove();
    Welcome refusal;
    refusal.failure = failure.what();
    refusal.cause = of_system != nullptr ? of_system->code().message() : "";
    send(socket, refusal);
}

// Other threads use its variables until the end.
[[noreturn]] void accompany(const Start& start, const File& socket) {
    const LocalJournal local =
        LocalJournal::adopt(start.journal_name, File(live_descriptor), File(queue_descriptor));
    local.control().companion = getpid();
    RankWatch watch(local, static_cast<pid_t>(start.pid), socket);
    std::optional<sampling::Sampler> sampler;
    if (start.sampling.period_ns != 0)
        try_to([&] { sampler.emplace(static_cast<pid_t>(start.pid), local.control(), start.sampling); });
    std::optional<Service> service;
    try {
        service.emplace(local, start, socket, watch, sampler ? &sampler->handover() : nullptr);
    } catch (const std::exception& failure) {
        refuse(local, socket, failure);
    }
    if (service) {
        try_to([] { std::thread(rescue_all_on_this_host).detach(); });
        service->serve();
        service->finish();
    }
    local.control().ending = Control::Ending::done;
    _exit(0);
}

}  // namespace
}  // namespace rankscope::companion

int main() try {
    using namespace rankscope::journal;
    // Out of the application's process group, so that the launcher's signals do not reach it.
    setsid();
    rankscope::companion::set_own_limits();
    rankscope::companion::close_inherited_files();
    const File socket(STDIN_FILENO);
    dup2(STDOUT_FILENO, STDIN_FILENO);
    const std::optional<std::string> message = rankscope::messages::receive(socket);
    if (!message) {
        std::fputs(
            "rankscope-companion is run by the tracer. To convert journals by hand, use: rankscope recover\n",
            stderr);
        return 2;
    }
    Decoder decoder(*message);
    decoder.number();
    rankscope::companion::accompany(decoder.read<rankscope::messages::Start>(), socket);
} catch (const std::exception& error) {
    std::fprintf(stderr, "rankscope: %s\n", error.what());
    return 1;
}
