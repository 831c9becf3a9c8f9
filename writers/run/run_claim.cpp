#include "writers/run/run_claim.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <set>

namespace rankscope::journal {

namespace fs = std::filesystem;
namespace {

constexpr const char* fresh_prefix = "rankscope-";

fs::path normalised(const fs::path& directory) {
    const fs::path path = fs::weakly_canonical(directory);
    return path.has_filename() ? path : path.parent_path();
}

std::string date_and_nonce() {
    const time_t now = time(nullptr);
    tm local{};
    char text[32];
    strftime(text, sizeof text, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    return fmt::format("{}-{:.4}", text, random_name());
}

// Ranks may differ in their program and in their time, so the first to make the link chooses for all.
fs::path fresh_name(const RunRequest& request) {
    const std::string name = fmt::format("{}{:.100}-{}", fresh_prefix, request.program, date_and_nonce());
    const fs::path link = name_link(request.start_directory, request.id);
    if (request.alone || symlink(name.c_str(), link.c_str()) == 0) return request.start_directory / name;
    if (errno != EEXIST) throw_errno(request.start_directory);
    struct stat status {};
    if (lstat(link.c_str(), &status) != 0) throw_errno(link);
    if (status.st_uid != geteuid()) throw std::runtime_error(link.string() + " belongs to another user");
    return request.start_directory / fs::read_symlink(link).filename();
}

bool holds_only(const fs::path& directory, const std::set<std::string>& names) {
    std::error_code gone;
    return std::all_of(
        fs::directory_iterator(directory, gone), fs::directory_iterator(),
        [&](const fs::directory_entry& entry) { return names.contains(entry.path().filename()); });
}

std::set<std::string> files_of_a_run() {
    std::set<std::string> names = {RunDirectory::run_file, RunDirectory::reported_file, RunDirectory::trash,
                                   RunDirectory::journals_name};
    names.insert(archive_files::all.begin(), archive_files::all.end());
    return names;
}

// One try at a directory. Other ranks try at the same time, so each step may find its work already done.
class Attempt {
public:
    Attempt(const fs::path& path, const RunRequest& request) : directory_(path), request_(request) {}

    std::optional<RunClaim> claim;
    std::string occupied_by;  // if neither is set, try again

    void make() {
        File file = File::try_open(directory_.run(), O_RDWR);
        if (file) return join_or_displace(std::move(file));
        if (errno == ENOENT) return create();
        if (errno != ENOTDIR && !exists(directory_.run())) throw_errno(directory_.path());
        occupied_by = "other files";
    }

private:
    void create() {
        if (!holds_only(directory_.path(), {RunDirectory::journals_name}) ||
            !holds_only(directory_.journals(), {})) {
            if (!exists(directory_.run())) occupied_by = "other files";
            return;
        }
        std::error_code error;
        fs::create_directories(directory_.journals(), error);
        if (error) throw std::system_error(error, directory_.path());
        File file = File::try_open(directory_.run(), O_RDWR | O_CREAT | O_EXCL);
        if (!file && errno == EEXIST) return;
        if (!file) throw_errno(directory_.path());
        file.lock_shared(RunDirectory::in_use_byte);
        try {
            RunName{request_.id, date_and_nonce(), request_.tag}.write(file);
        } catch (const std::system_error& failure) {
            unlink(directory_.run().c_str());
            throw std::system_error(failure.code(), directory_.path());
        }
        take(std::move(file), true);
    }

    // The converter inherits one lock and must not have the other, so they need a descriptor each.
    void take(File in_use, bool first) {
        in_use.lock_shared(RunDirectory::in_use_byte);
        File running = File::open(directory_.run(), O_RDONLY);
        running.lock_shared(RunDirectory::running_byte);
        claim = {directory_, std::move(running), std::move(in_use), first, ""};
    }

    void join_or_displace(File file) {
        const std::optional<RunName> name = RunName::read(file);
        if (!name) return;
        const bool finished = !exists(directory_.journals());
        if (name->id == request_.id && !finished) {
            take(std::move(file), false);
        } else if (name->id == request_.id && !request_.starts_mpi) {
            // Most likely a tool that a rank's script runs after the real program.
            occupied_by = "an earlier program of this job";
        } else if (!finished && file.lock_state(RunDirectory::in_use_byte) != File::Lock::free) {
            if (still_in_place(file)) occupied_by = "a run that is still going";
        } else if (!holds_only(directory_.path(), files_of_a_run()) ||
                   directory_.path() == fs::current_path()) {
            if (still_in_place(file)) occupied_by = "other files";
        } else {
            // All ranks choose the same new name, so a slow one cannot move away the directory that a
            // quick one has just made: its target is no longer empty.
            const std::string aside = directory_.path().string() + "-" + name->suffix;
            if (rename(directory_.path().c_str(), aside.c_str()) != 0 && still_in_place(file)) {
                occupied_by = "an earlier run that cannot be moved";
            }
        }
    }

    bool still_in_place(const File& file) const {
        struct stat opened {};
        struct stat named {};
        return fstat(file.descriptor(), &opened) == 0 && stat(directory_.run().c_str(), &named) == 0 &&
               opened.st_ino == named.st_ino;
    }

    RunDirectory directory_;
    const RunRequest& request_;
};

std::optional<RunClaim> try_claim(const fs::path& path, const RunRequest& request, std::string& occupied_by) {
    for (useconds_t pause = 100; pause < 4'000'000; pause *= 2) {
        Attempt attempt(path, request);
        attempt.make();
        occupied_by = attempt.occupied_by;
        if (attempt.claim || !occupied_by.empty()) return std::move(attempt.claim);
        usleep(pause);
    }
    occupied_by = "a run that never finished starting";
    return std::nullopt;
}

}  // namespace

std::string run_id(const std::string& identity) {
    return fmt::format("{:016x}", XXH3_64bits(identity.data(), identity.size()));
}

RunClaim claim_run_directory(const RunRequest& request) {
    const fs::path wanted = normalised(request.wanted.empty() ? fresh_name(request) : request.wanted);
    const fs::path beside = fmt::format("{}-{:.8}", wanted.string(), request.id);

    // If an earlier rank went elsewhere, follow it, even if the obstacle has gone since.
    std::string obstacle = "something else";
    if (!exists(beside)) {
        if (auto claim = try_claim(wanted, request, obstacle)) return std::move(*claim);
    }
    std::string second_obstacle;
    auto claim = try_claim(beside, request, second_obstacle);
    if (!claim) throw std::runtime_error(fmt::format("{} holds {}", beside.string(), second_obstacle));
    claim->occupied_by = obstacle;
    return std::move(*claim);
}

std::vector<RunDirectory> find_runs(const std::string& output, const std::string& tag,
                                    const std::string& id) {
    const fs::path wanted = normalised(output.empty() ? fs::absolute(fresh_prefix) : fs::path(output));
    std::vector<RunDirectory> runs;
    std::error_code unlisted;
    for (const fs::directory_entry& entry : fs::directory_iterator(wanted.parent_path(), unlisted)) {
        const RunDirectory run(entry.path());
        if (!entry.path().string().starts_with(wanted.string())) continue;
        if (const auto name = run.name(); name && (name->tag == tag || name->id == id)) runs.push_back(run);
    }
    std::sort(runs.begin(), runs.end(), [](const auto& a, const auto& b) {
        return last_write_time(a.run()) < last_write_time(b.run());
    });
    return runs;
}

}  // namespace rankscope::journal
