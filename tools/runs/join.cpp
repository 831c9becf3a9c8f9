#include "tools/runs/join.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "tools/runs/fragments.hpp"
#include "writers/copy/rescue.hpp"
#include "writers/otf2/finish.hpp"
#include "writers/run/run_claim.hpp"

namespace rankscope::tools {
namespace fs = std::filesystem;
using journal::RunDirectory;
namespace {

// One rename puts a whole directory among the run's journals, under this suffix. So whatever is killed, each
// file is in the one directory or in the other.
constexpr const char* packed_suffix = ".joining";

std::vector<fs::path> entries(const fs::path& directory) {
    std::error_code absent;
    return {fs::directory_iterator(directory, absent), {}};
}

bool is_packed(const fs::path& entry) {
    return entry.extension() == packed_suffix;
}

std::string joined_flag(const RunDirectory& other) {
    return "joined-" + journal::run_id((weakly_canonical(absolute(other.path())) / "").string());
}

// Journals, parts, their owners and copies of code, as against what only tells the state of one directory.
bool belongs_to_a_rank(const RunDirectory& run, const fs::path& file) {
    return file != run.users() && file != run.lock() && file.extension() != ".flag" &&
           file.extension() != ".staged";
}

void unpack(const RunDirectory& from, const RunDirectory& to) {
    create_directory(to.path() / archive_files::locations);
    for (const fs::path& file : entries(from.path() / archive_files::locations))
        rename(file, to.path() / archive_files::locations / file.filename());
    for (const fs::path& file : entries(from.journals())) {
        if (is_packed(file)) {
            unpack(RunDirectory(file), to);
        } else if (belongs_to_a_rank(from, file)) {
            rename(file, to.journals() / file.filename());
        }
    }
    // A network file system may keep a file that was open for a moment.
    std::error_code next_time;
    remove_all(from.path(), next_time);
}

void unpack_all(const RunDirectory& run) {
    if (std::ranges::none_of(entries(run.journals()), is_packed)) return;
    journal::Observer observer;
    const auto lock = otf2::take_over_or_refuse(run, observer);
    remove(run.anchor());
    for (const fs::path& entry : entries(run.journals())) {
        if (is_packed(entry)) unpack(RunDirectory(entry), run);
    }
}

// Nothing but a run's own files may be moved or removed.
void refuse_other_files(const RunDirectory& run) {
    if (!journal::holds_only_a_run(run))
        throw std::runtime_error(run.path().string() +
                                 " holds other files than a run's; move them, to have it joined");
}

// The first takes the others.
void move_together(const std::vector<Fragment>& fragments) {
    const RunDirectory& run = fragments.front().run;
    // It is shown all of them first, so that it waits out their silence only once.
    journal::Observer observer;
    for (const Fragment& fragment : fragments) {
        if (&fragment.run != &run) refuse_other_files(fragment.run);
        for (const fs::path& presence : entries(fragment.run.users())) observer.look_at(presence);
    }
    for (const Fragment& fragment : fragments) otf2::take_over_or_refuse(fragment.run, observer);
    for (auto other = fragments.begin() + 1; other != fragments.end(); ++other) {
        const auto lock = otf2::take_over_or_refuse(other->run, observer);
        other->run.remove_name_link();
        run.raise_flag(joined_flag(other->run));
        rename(canonical(other->run.path()), run.journals() / (journal::random_name() + packed_suffix));
    }
    unpack_all(run);
}

void say_why_not(const std::vector<Fragment>& fragments, uint32_t repeated) {
    constexpr size_t most_listed = 16;
    std::string list;
    for (size_t index = 0; index < std::min(fragments.size(), most_listed); ++index) {
        const Fragment& fragment = fragments[index];
        list += fmt::format("  {}: from rank {}, on {}\n", fs::proximate(fragment.run.path()).string(),
                            *fragment.ranks.begin(), fragment.host);
    }
    fmt::print(
        stderr,
        "rankscope: nothing is joined, since jobs of {} ranks ran at once, and more than one of these {} "
        "directories has rank {}; name those that belong together: rankscope recover {} OTHER...\n{}",
        fragments.front().job_size, fragments.size(), repeated, fragments.front().run.path().string(), list);
}

}  // namespace

void join_fragments(const RunDirectory& run) {
    unpack_all(run);
    if (!may_be_fragment(run)) return;
    // The end of a journal may be what tells its rank.
    journal::rescue_all_on_this_host();
    const Fragment own = Fragment::read(run);
    if (!own.lacks_ranks()) return;
    const std::vector<RunDirectory> beside = fragments_beside(run);
    for (const RunDirectory& other : beside) unpack_all(other);
    const std::vector<Fragment> fragments = contemporaries(own, beside);
    if (const std::optional<uint32_t> rank = repeated_rank(fragments)) return say_why_not(fragments, *rank);
    if (fragments.size() == 1) return;
    move_together(fragments);
    fmt::print(stderr, "rankscope: joined the {} directories of one job\n", fragments.size());
}

void join(const RunDirectory& run, const std::vector<RunDirectory>& others) {
    unpack_all(run);
    for (const RunDirectory& other : others) unpack_all(other);
    journal::rescue_all_on_this_host();
    std::vector<Fragment> fragments = {Fragment::read(run)};
    for (const RunDirectory& other : others) {
        const auto is_same = [&](const Fragment& known) {
            return equivalent(known.run.path(), other.path());
        };
        if (std::ranges::none_of(fragments, is_same)) fragments.push_back(Fragment::read(other));
    }
    if (fragments.size() == 1) return;
    const Fragment* model = nullptr;
    for (const Fragment& fragment : fragments) {
        const std::string name = fragment.run.path().string();
        if (!exists(fragment.run.journals())) throw std::runtime_error(name + " holds a whole run");
        if (fragment.job_size == 0) continue;
        if (model == nullptr) model = &fragment;
        if (!fragment.has_kind_of(*model))
            throw std::runtime_error(fmt::format("{} and {} are of different jobs, with {} and {} ranks",
                                                 model->run.path().string(), name, model->job_size,
                                                 fragment.job_size));
    }
    if (const std::optional<uint32_t> rank = repeated_rank(fragments))
        throw std::runtime_error(fmt::format("more than one of these directories has rank {}", *rank));
    move_together(fragments);
}

bool was_joined(const RunDirectory& run, const RunDirectory& other) {
    return !exists(other.path()) && (!exists(run.journals()) || run.has_flag(joined_flag(other)));
}

}  // namespace rankscope::tools
