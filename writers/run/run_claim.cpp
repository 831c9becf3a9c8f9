#include "writers/run/run_claim.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>
#include <xxhash.h>

#include <algorithm>
#include <set>

#include "writers/run/liveness.hpp"

namespace rankscope::journal {

namespace fs = std::filesystem;
namespace {

constexpr const char* fresh_prefix = "rankscope-";
constexpr const char* cannot_be_moved = "an earlier run that cannot be moved";

fs::path normalised(const fs::path& directory) {
    const fs::path path = fs::weakly_canonical(directory);
    return path.has_filename() ? path : path.parent_path();
}

// The same for a path's last part alone, since each part takes a request to the file system.
fs::path with_real_name(fs::path directory) {
    if (!directory.has_filename()) directory = directory.parent_path();
    const bool is_plain =
        std::ranges::none_of(directory, [](const fs::path& part) { return part == "." || part == ".."; });
    std::error_code unknown;
    return is_plain && directory.is_absolute() && !is_symlink(directory, unknown) ? directory
                                                                                  : normalised(directory);
}

std::string date_and_nonce() {
    const time_t now = time(nullptr);
    tm local{};
    char text[32];
    strftime(text, sizeof text, "%Y%m%d-%H%M%S", localtime_r(&now, &local));
    return fmt::format("{}-{:.4}", text, random_name());
}

// The first rank to make the link chooses for all.
std::string agree_on(const std::string& choice, const fs::path& parent, const RunRequest& request) {
    const fs::path link = name_link(parent, request.id);
    if (request.alone || symlink(choice.c_str(), link.c_str()) == 0) return choice;
    if (errno != EEXIST) throw_errno(parent);
    struct stat status {};
    if (lstat(link.c_str(), &status) != 0) throw_errno(link);
    if (status.st_uid != geteuid()) throw std::runtime_error(link.string() + " belongs to another user");
    char chosen[NAME_MAX + 1] = "";
    if (readlink(link.c_str(), chosen, NAME_MAX) < 0) throw_errno(link);
    return fs::path(chosen).filename();
}

// Ranks may differ in their program and in their time.
fs::path fresh_name(const RunRequest& request) {
    const std::string name = fmt::format("{}{:.100}-{}", fresh_prefix, request.program, date_and_nonce());
    return fs::path(request.start_directory) / agree_on(name, request.start_directory, request);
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
    bool tried_to_move = false;

    void make(bool another_rank_may_be_making_it) {
        const File file = File::try_open(directory_.run(), O_RDONLY);
        if (file) return join_or_displace(file);
        if (errno == ENOENT) return create(another_rank_may_be_making_it);
        if (errno != ENOTDIR && !exists(directory_.run())) throw_errno(directory_.path());
        occupied_by = "other files";
    }

private:
    void create(bool another_rank_may_be_making_it) {
        if (mkdir(directory_.path().c_str(), 0777) != 0 && errno == EEXIST) {
            if (another_rank_may_be_making_it) return;
            if (!holds_only(directory_.path(), {RunDirectory::journals_name}) ||
                !holds_only(directory_.journals(), {RunDirectory::users_name})) {
                if (!exists(directory_.run())) occupied_by = "other files";
                return;
            }
        }
        std::error_code error;
        if (mkdir(directory_.journals().c_str(), 0777) != 0)
            fs::create_directories(directory_.journals(), error);
        if (error) throw std::system_error(error, directory_.path());
        File file = File::try_open(directory_.run(), O_WRONLY | O_CREAT | O_EXCL);
        if (!file && errno == EEXIST) return;
        if (!file) throw_errno(directory_.path());
        // No one joins before the file is written, so this needs no lock.
        mkdir(directory_.users().c_str(), 0777);
        const RunName name{request_.id, date_and_nonce(), request_.tag, request_.is_fragment};
        try {
            name.write(file);
            file.close();
        } catch (const std::system_error& failure) {
            unlink(directory_.run().c_str());
            throw std::system_error(failure.code(), directory_.path());
        }
        claim = {directory_, name, true, ""};
    }

    void join_or_displace(const File& file) {
        const std::optional<RunName> name = RunName::read(file);
        if (!name) return;
        if (name->id != request_.id) return displace(*name);
        if (exists(directory_.journals())) {
            claim = {directory_, *name, false, ""};
        } else if (request_.starts_mpi) {
            displace(*name);
        } else {
            // Most likely a tool that a rank's script runs after the real program.
            occupied_by = "an earlier program of this job";
        }
    }

    std::string obstacle_to_moving() const {
        if (!is_surely_over(directory_)) return "a run that is still going";
        if (!holds_only_a_run(directory_) || fs::equivalent(directory_.path(), ".")) return "other files";
        return "";
    }

    void displace(const RunName& earlier) {
        std::string obstacle;
        try {
            obstacle = obstacle_to_moving();
        } catch (const fs::filesystem_error&) {
            return;  // it has just been moved
        }
        // That may have been a look at this run's own directory, which another rank has put there meanwhile.
        const std::optional<RunName> now = directory_.name();
        if (!now || now->suffix != earlier.suffix) return;
        // The earlier run may end between two ranks' looks at it.
        const std::string decision =
            agree_on(obstacle.empty() ? earlier.suffix : obstacle, directory_.path().parent_path(), request_);
        if (decision != earlier.suffix) {
            occupied_by = decision.find(' ') != std::string::npos ? decision : "a run that is still going";
            return;
        }
        // All ranks choose the same new name, so a slow one cannot move away the directory that a quick one
        // has just made: its target is no longer empty.
        if (rename(directory_.path().c_str(), path_aside(directory_, earlier).c_str()) != 0 &&
            errno != ENOENT && errno != ENOTEMPTY && errno != EEXIST)
            occupied_by = cannot_be_moved;
        tried_to_move = true;
    }

    RunDirectory directory_;
    const RunRequest& request_;
};

std::optional<RunClaim> try_claim(const fs::path& path, const RunRequest& request, std::string& occupied_by) {
    // A rank that has made the directory is about to write the run file.
    constexpr useconds_t time_to_make = 10'000;
    bool tried_to_move = false;
    for (useconds_t pause = 2000; pause < 10'000'000; pause *= 2) {
        Attempt attempt(path, request);
        attempt.make(!request.alone && pause < time_to_make);
        if (attempt.tried_to_move && attempt.occupied_by.empty()) attempt.make(false);
        occupied_by = attempt.occupied_by;
        if (attempt.claim || !occupied_by.empty()) return std::move(attempt.claim);
        tried_to_move = attempt.tried_to_move;
        usleep(pause);
    }
    occupied_by = tried_to_move ? cannot_be_moved : "a run that never finished starting";
    return std::nullopt;
}

}  // namespace

std::string run_id(const std::string& identity) {
    return fmt::format("{:016x}", XXH3_64bits(identity.data(), identity.size()));
}

bool holds_only_a_run(const RunDirectory& directory) {
    return holds_only(directory.path(), files_of_a_run());
}

fs::path path_aside(const RunDirectory& directory, const RunName& name) {
    return directory.path().string() + "-" + name.suffix;
}

RunClaim claim_run_directory(const RunRequest& request) {
    const fs::path wanted = request.wanted.empty() ? fresh_name(request) : with_real_name(request.wanted);
    const fs::path beside = fmt::format("{}-{:.8}", wanted.string(), request.id);

    // If an earlier rank went elsewhere, follow it, even if the obstacle has gone since.
    std::string obstacle = "something else";
    if (request.wanted.empty() || !exists(beside)) {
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
