#include "writers/run/liveness.hpp"

#include "writers/journal/format.hpp"

namespace rankscope::journal {
namespace fs = std::filesystem;
using namespace std::chrono_literals;
using Verdict = Observer::Verdict;
namespace {

// Hosts' clocks differ by less.
constexpr auto longest_skew = 1h;

std::optional<Verdict> judge_by_process_table(const Heartbeat& heartbeat) {
    if (heartbeat.host != Heartbeat::this_host()) return std::nullopt;
    // A process whose companion was killed starts another.
    if (heartbeat.is_recording && heartbeat.application.lives()) return Verdict::recording;
    return heartbeat.writer.lives() ? Verdict::finishing : Verdict::dead;
}

bool has_entry(const fs::path& directory, auto matches) {
    std::error_code gone;
    return std::any_of(fs::directory_iterator(directory, gone), fs::directory_iterator(), matches);
}

}  // namespace

Verdict Observer::look_at(const fs::path& presence) {
    const std::optional<Heartbeat> heartbeat = Heartbeat::read(presence);
    return heartbeat ? judge(presence, *heartbeat) : Verdict::dead;
}

Verdict Observer::judge(const fs::path& presence, const Heartbeat& heartbeat) {
    if (const auto proven = judge_by_process_table(heartbeat)) return *proven;
    const auto now = std::chrono::steady_clock::now();
    Sighting& last =
        sightings_.try_emplace(presence, Sighting{heartbeat.wall_ns.value, now, false}).first->second;
    if (last.wall_ns != heartbeat.wall_ns.value) last = {heartbeat.wall_ns.value, now, true};
    const auto unchanged = now - last.since;
    if (unchanged < 2 * Heartbeat::period && last.has_changed)
        return heartbeat.is_recording ? Verdict::recording : Verdict::finishing;
    const bool is_silent =
        unchanged > Heartbeat::longest_silence ||
        (!last.has_changed &&
         heartbeat.age() > (unchanged > 2 * Heartbeat::period ? Heartbeat::longest_silence : longest_skew));
    return is_silent ? Verdict::dead : Verdict::undecided;
}

bool is_running(const RunDirectory& run) {
    for (Observer observer;; std::this_thread::sleep_for(100ms)) {
        bool is_undecided = false;
        const bool records = has_entry(run.users(), [&](const fs::path& presence) {
            const Verdict verdict = observer.look_at(presence);
            is_undecided = is_undecided || verdict == Verdict::undecided;
            return verdict == Verdict::recording;
        });
        if (records || !is_undecided) return records;
    }
}

bool is_surely_over(const RunDirectory& run) {
    constexpr auto enough_silence = 6 * Heartbeat::longest_silence;
    constexpr int most_users_checked = 4;
    std::error_code gone;
    const fs::file_time_type changed = last_write_time(run.journals(), gone);
    if (gone) return true;

    const auto may_live = [&](const fs::path& presence) {
        const std::optional<Heartbeat> heartbeat = Heartbeat::read(presence);
        if (!heartbeat) return false;
        const std::optional<Verdict> proven = judge_by_process_table(*heartbeat);
        return proven ? proven != Verdict::dead : heartbeat->age() < enough_silence;
    };
    int users_checked = 0;
    for (const fs::path& presence : fs::directory_iterator(run.users(), gone)) {
        if (may_live(presence)) return false;
        if (++users_checked == most_users_checked) break;
    }
    if (may_live(run.lock())) return false;
    // With neither users, journals nor an archive, its first user is about to come, or its last to seal it.
    return users_checked > 0 || fs::file_time_type::clock::now() - changed > enough_silence ||
           exists(run.anchor()) ||
           has_entry(run.journals(), [](const fs::path& file) { return file.extension() == blocks_suffix; });
}

}  // namespace rankscope::journal
