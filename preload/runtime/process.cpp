#include "preload/runtime/process.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <pthread.h>
#include <unistd.h>

#include "preload/runtime/host.hpp"
#include "preload/runtime/say.hpp"
#include "preload/runtime/settings.hpp"
#include "preload/runtime/thread.hpp"
#include "preload/runtime/untraced.hpp"
#include "writers/sources/block_summer.hpp"

namespace rankscope {
namespace {

std::atomic<Process*> running_process = nullptr;

journal::ProcessDefinition define_process(const Clock& clock, const Launch& launch) {
    journal::ProcessDefinition process = describe_process(clock);
    process.config_file = settings().file;
    process.config_text = settings().text;
    process.config_overrides = settings().overrides;
    process.rank = launch.rank;
    process.ranks = launch.ranks;
    process.all_on_this_host = launch.all_on_this_host;
    process.callers_as_regions = settings().recording.callers_as_regions;
    process.omits_locks = settings().openmp.detail != config::OpenMp::Detail::full;
    process.sample_period_ns = settings().recording.sample_period_ns();
    return process;
}

journal::RunClaim claim_directory(const Launch& launch, Process::Cause cause) {
    return journal::claim_run_directory({launch.run_id, settings().output, rankscope_shim.start_directory,
                                         program_invocation_short_name, launch.ranks == 1,
                                         environment_value(tag_variable), cause == Process::Cause::mpi});
}

bool converts_at_exit() {
    return settings().recording.convert == config::Recording::Convert::at_exit;
}

}  // namespace

std::atomic<bool> own_work_was_abandoned = false;

Process::Process(Cause cause)
    : clock_(settings().recording.clock == config::Recording::Clock::automatic),
      counters_(settings().counters, clock_),
      launch_(Launch::from_environment()),
      pid_(getpid()),
      run_(claim_directory(launch_, cause)),
      stem_(run_.directory.new_journal_stem(launch_.rank)),
      journal_path_(JournalPath::choose(settings().recording.journal_directory, stem_)),
      budget_(settings().recording, launch_.ranks, run_.directory.path(), journal_path_.stem.parent_path()),
      journal_(journal_path_.stem, define_process(clock_, launch_),
               {[this] { return clock_.reading(); },
                [this](const journal::ProcessHeader& header) { on_journal_stop(header); },
                totals::make_block_summer}) {
    journal_.define(journal::CounterList{counters_.definitions()});
    if (settings().recording.mode == config::Recording::Mode::profile)
        journal_.stop(journal::Stop::profile_mode, 0);
    announce();
    record_untraced_in(&journal_);
    look_for_untraced();
    converter_ = ConverterProcess::try_start_hidden(stem_, run_.in_use_lock);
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
            __atomic_store_n(&rankscope_shim.before_unloading, &Thread::locate_samples_now, __ATOMIC_RELEASE);
            pthread_atfork([] { self->locations_.lock(); }, [] { self->locations_.unlock(); },
                           [] { self->in_forked_child(); });
        } catch (const config::Error& fault) {
            stop_job(fault);
        } catch (const std::exception& failure) {
            record_untraced_in(nullptr);
            // The text may name a file of this rank's own.
            const auto* of_system = dynamic_cast<const std::system_error*>(&failure);
            say_once_per_job(fmt::format("{}; the program runs untraced", failure.what()),
                             of_system != nullptr ? of_system->code().message() : "");
        }
        return true;
    }();
    return running();
}

Process* Process::running() noexcept {
    return running_process.load(std::memory_order_acquire);
}

void Process::announce() {
    if (run_.first) {
        const std::string config =
            settings().file.empty() ? "the default config" : "config " + settings().file;
        const std::string detour = run_.occupied_by.empty()
                                       ? ""
                                       : fmt::format(" ({} holds {})", settings().output, run_.occupied_by);
        say(fmt::format("tracing to {}{}, with {}{}{}", run_.directory.path().string(), detour, config,
                        settings().overrides.empty() ? "" : " and overrides",
                        converts_at_exit() ? "" : "; 'rankscope recover' will write the archive"));
    }
    if (!journal_path_.problem.empty()) warn(journal_path_.problem);
    for (const std::string& warning : counters_.warnings()) warn(warning);
}

uint32_t Process::selection(const std::vector<uint32_t>& members) {
    const std::lock_guard lock(mutex_);
    const auto [entry, added] = selections_.try_emplace(members, selections_.size());
    if (added) journal_.define(journal::CounterSelection{entry->second, members});
    return entry->second;
}

bool Process::claim_node_counters() const {
    return counters_.has_node_events() && directory().raise_flag("node-" + describe_process(clock_).host);
}

void Process::warn(const std::string& text) {
    if (directory().is_first_to_say(text, launch_.rank)) say(text);
}

bool Process::note_quietly(const std::string& text) {
    if (const std::lock_guard lock(mutex_); !notes_.insert(text).second) return false;
    journal_.define(journal::Note{text});
    return true;
}

void Process::on_journal_stop(const journal::ProcessHeader& header) noexcept try {
    if (header.stop == journal::Stop::profile_mode) return;
    warn(fmt::format("the trace ends here, because {}; the program runs on{}", journal::stop_cause(header),
                     journal::keeps_totals(header.stop) ? ", and its totals are still counted" : ""));
} catch (const std::exception&) {
    say("recording stopped; the program runs on");
}

void Process::stop_recording() noexcept {
    journal_.stop(own_work_was_abandoned ? journal::Stop::interrupted : journal::Stop::out_of_memory, 0);
}

void Process::prepare_for_exit() {
    const std::lock_guard lock(converter_mutex_);
    if (run_.in_use_lock.descriptor() < 0) run_.in_use_lock = journal::File::open(directory().run(), O_RDWR);
    if (!converts_at_exit() || (converter_ && converter_->request_conversion())) return;
    if (!converter_.emplace(stem_, run_.in_use_lock).request_conversion())
        journal::throw_errno("cannot reach the converter");
}

void Process::at_exit(int status) noexcept try {
    // A child made by vfork or clone has not been through the fork handlers.
    if (getpid() != pid_) return;
    Thread::record_final_counters();
    // A signal handler may call exit while this thread holds a lock.
    if (own_work_was_abandoned) {
        stop_recording();
    } else if (Thread::current() == nullptr || !Thread::current()->is_in_own_work()) {
        modules_.copy_replaced_files();
        look_for_untraced();
        placement_.finish();
        if (placement_.misses_much_cpu_time()) {
            note_quietly(
                "Over a tenth of a rank's CPU time went to threads that called neither MPI nor OpenMP. "
                "Their time, counters and samples are not in this run.");
        }
    }
    running_process = nullptr;
    record_untraced_in(nullptr);
    journal_.record_exit(status);
    prepare_for_exit();
    run_.running_lock = journal::File();
    if (converts_at_exit()) converter_->finish();
} catch (const std::exception& failure) {
    warn(fmt::format("{}; to write the archive, run: rankscope recover {}", failure.what(),
                     directory().path().string()));
}

void Process::in_forked_child() noexcept {
    running_process = nullptr;
    record_untraced_in(nullptr);
    journal_.abandon();
    locations_.discard_all();
    locations_.unlock();
    run_.running_lock = journal::File();
    run_.in_use_lock = journal::File();
    converter_.reset();
    Thread::in_forked_child();
}

}  // namespace rankscope
