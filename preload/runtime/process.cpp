#include "preload/runtime/process.hpp"

#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include "config/environment/launchers.hpp"
#include "config/path.hpp"
#include "preload/counters/recipes.hpp"
#include "preload/runtime/host.hpp"
#include "preload/runtime/python.hpp"
#include "preload/runtime/say.hpp"
#include "preload/runtime/settings.hpp"
#include "preload/runtime/thread.hpp"
#include "preload/runtime/untraced.hpp"

namespace rankscope {
namespace {

std::atomic<Process*> running_process = nullptr;

journal::ProcessDefinition define_process(const Clock& clock, const Launch& launch) {
    journal::ProcessDefinition process = describe_process(clock);
    process.config_file = settings().file;
    process.config_text = settings().text;
    process.config_overrides = settings().overrides;
    std::error_code unknown;
    process.directory = std::filesystem::canonical(rankscope_shim.start_directory, unknown);
    process.rank = launch.rank;
    process.ranks = launch.ranks;
    process.all_on_this_host = launch.all_on_this_host;
    process.callers_as_regions = settings().recording.callers_as_regions;
    process.omits_locks = settings().openmp.detail != config::OpenMp::Detail::full;
    process.sample_period_ns = settings().recording.sample_period_ns();
    return process;
}

// Empty if it is not known.
std::filesystem::path journals_of(const messages::Welcome& welcome) {
    return welcome.directory.empty() ? "" : journal::RunDirectory(welcome.directory).journals();
}

// These two are called where memory may have run out.
void say_untraced(const char* failure, std::string_view cause) noexcept try {
    say_once_per_job(fmt::format("{}; the program runs untraced", failure), cause);
} catch (const std::exception&) {
    say("the program runs untraced");
}

void say_unfinished(const std::exception& failure, const std::string& directory) noexcept try {
    if (!is_first_on_host()) return;
    say(dynamic_cast<const Companion::Refusal*>(&failure) != nullptr
            ? fmt::format("{}; there is no trace", failure.what())
            : fmt::format("{}; to write the archive, run: rankscope recover {}", failure.what(),
                          directory.empty() ? "DIR" : directory));
} catch (const std::exception&) {
    say("to write the archive, run: rankscope recover");
}

// On a full disk even the flag may not fit.
void say_if_first(const Launch& launch, const std::string& text, int flag_error) {
    if (flag_error == 0 || (flag_error != EEXIST && launch.rank == 0)) say(text);
}

bool converts_at_exit() {
    return settings().recording.convert == config::Recording::Convert::at_exit;
}

}  // namespace

std::atomic<bool> own_work_was_abandoned = false;
std::atomic<int> AskingFileSystem::threads_ = 0;

Process::Process(Cause cause)
    : clock_(settings().recording.clock == config::Recording::Clock::automatic),
      counters_(settings().counters, clock_),
      launch_(Launch::from_environment()),
      pid_(getpid()),
      cause_(cause),
      local_(journal::LocalJournal::create(journal::RunDirectory::new_journal_name(launch_.rank))),
      budget_(settings().recording, local_.control()),
      journal_(local_, define_process(clock_, launch_),
               {[this] { return clock_.reading(); },
                [this](journal::Stop reason, int error) { on_journal_stop(reason, error); },
                [this] {
                    if (has_companion_) companion_.wake();
                }}),
      companion_(local_, first_message()),
      modules_(journal_, journals_of(companion_.welcome()), launch_.ranks) {
    has_companion_ = true;
    journal_.define(journal::CounterList{counters_.definitions()});
    if (settings().recording.mode == config::Recording::Mode::profile)
        journal_.stop(journal::Stop::profile_mode, 0);
    announce();
    record_untraced_in(&journal_);
    look_for_untraced();
}

messages::Start Process::first_message() {
    if (cause_ == Cause::mpi) journal_.define(journal::MpiStarted{launch_.rank, launch_.ranks, ""});
    // A journal that has failed already would only leave an empty run.
    if (journal_.stopped() != journal::Stop::none) {
        local_.remove();
        throw std::runtime_error(
            journal::stop_cause(journal_.stopped(), local_.control().process.stop_errno));
    }
    messages::Start start{
        {launch_.run_id, settings().output, rankscope_shim.start_directory, program_invocation_short_name,
         environment_value(tag_variable), launch_.alone, launch_.is_fragment, cause_ == Cause::mpi},
        local_.name(),
        "",
        static_cast<uint32_t>(pid_),
        converts_at_exit(),
        {settings().recording.sample_period_ns(), clock_.counts_cycles(),
         journal::encode(counters::recipes_of(counters_.events())),
         journal::encode(counters::recipes_of(counters_.sampled_events())), Python::get().interpreter()}};
    try {
        // Each host has its own value of a variable such as TMPDIR, so only a rank can expand it.
        if (const std::string& directory = settings().recording.journal_directory; !directory.empty()) {
            start.journal_directory =
                std::filesystem::path(rankscope_shim.start_directory) /
                config::expand_path({directory, "journal.directory"}, config::Source::file);
        }
    } catch (const std::runtime_error& failure) {
        journal_directory_problem_ = failure.what();
    }
    return start;
}

Process* Process::start(Cause cause) noexcept {
    [[maybe_unused]] static const bool started = [cause] {
        const Undisturbed undisturbed;
        try {
            running_process = new Process(cause);
            static Process* const self = running_process;
            rankscope_shim.at_exit = [](int status) {
                const Undisturbed until_the_end;
                self->at_exit(status);
            };
            pthread_atfork([] { self->locations_.lock(); }, [] { self->locations_.unlock(); },
                           [] { self->in_forked_child(); });
        } catch (const config::Error& fault) {
            stop_job(fault);
        } catch (const Companion::Refusal& refusal) {
            say_untraced(refusal.what(), refusal.cause);
        } catch (const std::exception& failure) {
            record_untraced_in(nullptr);
            // The text may name a file of this rank's own.
            const auto* of_system = dynamic_cast<const std::system_error*>(&failure);
            say_untraced(failure.what(), of_system != nullptr ? strerror(of_system->code().value()) : "");
        }
        return true;
    }();
    return running();
}

Process* Process::running() noexcept {
    return running_process.load(std::memory_order_acquire);
}

bool Process::is_caller() const {
    return getpid() == pid_;
}

void Process::announce() {
    // Each fragment would say the same.
    if (launch_.is_fragment && launch_.rank != 0) return;
    const messages::Welcome& welcome = companion_.welcome();
    if (welcome.first) {
        const std::string config =
            settings().file.empty() ? "the default config" : "config " + settings().file;
        const std::string detour =
            welcome.occupied_by.empty()
                ? ""
                : fmt::format(" ({} holds {})", settings().output, welcome.occupied_by);
        say(fmt::format("tracing to {}{}, with {}{}{}", welcome.directory, detour, config,
                        settings().overrides.empty() ? "" : " and overrides",
                        converts_at_exit() ? "" : "; 'rankscope recover' will write the archive"));
    }
    if (welcome.directory.empty())
        warn(
            "the output directory's file system is slow to answer; the trace is kept in memory until it "
            "does");
    if (const std::string problem = journal_directory_problem_ + welcome.journal_directory_problem;
        !problem.empty()) {
        warn(fmt::format("cannot keep journals in {} ({}); they stay in the output directory",
                         settings().recording.journal_directory, problem));
    }
    for (const std::string& warning : counters_.warnings()) warn(warning);
}

uint32_t Process::selection(const std::vector<uint32_t>& members) {
    const std::lock_guard lock(mutex_);
    const auto [entry, added] = selections_.try_emplace(members, selections_.size());
    if (added) journal_.define(journal::CounterSelection{entry->second, members});
    return entry->second;
}

bool Process::claim_node_counters() {
    return counters_.has_node_events() && !has_asked_for_node_counters_.exchange(true) &&
           companion_.raise_flag("node-" + describe_process(clock_).host) == 0;
}

void Process::begin_mpi_init() {
    if (cause_ == Cause::mpi) return;
    define_rank({launch_.rank, launch_.ranks, ""});
    companion_.raise_flag(std::string(journal::RunDirectory::mpi_flag));
}

void Process::define_rank(const journal::MpiStarted& started) {
    journal_.define(started);
    local_.control().ranks = started.ranks;
    companion_.ask_for_copy();
}

void Process::warn(const std::string& text) {
    say_if_first(launch_, text, companion_.raise_flag(journal::RunDirectory::flag_for_saying(text)));
}

bool Process::note_quietly(const std::string& text) {
    if (const std::lock_guard lock(mutex_); !notes_.insert(text).second) return false;
    journal_.define(journal::Note{text});
    return true;
}

void Process::on_journal_stop(journal::Stop reason, int error) noexcept try {
    if (reason == journal::Stop::profile_mode || !has_companion_) return;
    const std::string text =
        fmt::format("{} here, because {}; the program runs on{}",
                    reason == journal_.stopped() ? "the trace ends" : "the totals end",
                    journal::stop_cause(reason, error),
                    journal::keeps_totals(reason) ? ", and its totals are still counted" : "");
    if (!journal::keeps_totals(reason)) return warn(text);
    // The program is in the middle of a call, and the companion may be busy with what it has recorded.
    companion_.raise_flag_soon(journal::RunDirectory::flag_for_saying(text),
                               [this, text](int error) { say_if_first(launch_, text, error); });
} catch (const std::exception&) {
    say("recording stopped; the program runs on");
}

void Process::stop_recording() noexcept {
    journal_.stop(own_work_was_abandoned ? journal::Stop::interrupted : journal::Stop::out_of_memory, 0);
}

void Process::at_exit(int status) noexcept try {
    if (!is_caller()) return;
    Thread::record_final_counters();
    // A signal handler may call exit while this thread holds a lock.
    if (own_work_was_abandoned) {
        stop_recording();
    } else if (Thread::current() == nullptr || !Thread::current()->is_in_own_work()) {
        modules_.copy_replaced_files();
        look_for_untraced();
        placement_.finish();
    }
    running_process = nullptr;
    record_untraced_in(nullptr);
    prepare_for_exit();
    journal_.record_exit(status);
    companion_.finish();
} catch (const std::exception& failure) {
    say_unfinished(failure, companion_.welcome().directory);
}

void Process::in_forked_child() noexcept {
    running_process = nullptr;
    record_untraced_in(nullptr);
    journal_.abandon();
    locations_.discard_all();
    locations_.unlock();
    companion_.abandon();
    Thread::in_forked_child();
}

}  // namespace rankscope
