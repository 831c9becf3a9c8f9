#include "tools/runs/fragments.hpp"

#include <sys/stat.h>

#include <algorithm>

#include "writers/otf2/common/part.hpp"

namespace rankscope::tools {
namespace fs = std::filesystem;
using journal::RunDirectory;
namespace {

void add(Fragment& fragment, const journal::Contents& contents) {
    // MPI's ranks make the job, if there are any.
    if (fragment.uses_mpi && !contents.uses_mpi()) return;
    if (contents.uses_mpi() && !fragment.uses_mpi) fragment = {fragment.run, true};
    fragment.job_size = std::max(fragment.job_size, contents.ranks());
    fragment.ranks.insert(contents.rank());
    fragment.host = contents.process.host;
    fragment.start_ns = std::min(fragment.start_ns, contents.first_reading.wall_ns);
    fragment.end_ns = std::max(fragment.end_ns, contents.last_reading.wall_ns);
}

bool overlap(const Fragment& a, const Fragment& b) {
    constexpr uint64_t skew_between_hosts_ns = 1'000'000'000;
    return std::max(a.start_ns, b.start_ns) <=
           std::min(a.end_ns, b.end_ns) + (a.host == b.host ? 0 : skew_between_hosts_ns);
}

uid_t owner(const RunDirectory& run) {
    struct stat status {};
    return stat(run.run().c_str(), &status) == 0 ? status.st_uid : static_cast<uid_t>(-1);
}

}  // namespace

Fragment Fragment::read(const RunDirectory& run) {
    Fragment fragment{run};
    // A journal goes only once its part is there.
    for (const fs::path& stem : run.journal_stems()) {
        try {
            add(fragment, journal::JournalReader(stem).contents());
        } catch (const std::runtime_error&) {
            // Recovery tells of that.
        }
    }
    for (const fs::path& path : run.parts()) {
        if (const std::optional<otf2::Part> part = otf2::Part::try_load(path)) add(fragment, part->contents);
    }
    return fragment;
}

bool may_be_fragment(const RunDirectory& run) {
    std::error_code hidden;
    return exists(run.journals(), hidden) && run.name().value_or(journal::RunName()).is_fragment;
}

std::optional<Fragment> as_fragment(const RunDirectory& run) {
    if (!may_be_fragment(run)) return std::nullopt;
    Fragment fragment = Fragment::read(run);
    return fragment.lacks_ranks() ? std::optional(std::move(fragment)) : std::nullopt;
}

std::vector<RunDirectory> fragments_beside(const RunDirectory& run) {
    const fs::path own = canonical(run.path());
    const uid_t user = owner(run);
    std::vector<RunDirectory> found;
    std::error_code unlisted;
    for (const fs::directory_entry& entry : fs::directory_iterator(own.parent_path(), unlisted)) {
        const RunDirectory other(entry.path());
        if (entry.path() != own && !entry.is_symlink(unlisted) && entry.is_directory(unlisted) &&
            may_be_fragment(other) && owner(other) == user)
            found.push_back(other);
    }
    std::ranges::sort(found, {}, &RunDirectory::path);
    return found;
}

std::vector<Fragment> contemporaries(const Fragment& own, const std::vector<RunDirectory>& directories) {
    std::vector<Fragment> fragments = {own};
    for (const RunDirectory& directory : directories) {
        Fragment other = Fragment::read(directory);
        if (other.has_kind_of(own) && other.lacks_ranks()) fragments.push_back(std::move(other));
    }
    auto rest = fragments.begin() + 1;
    for (auto member = fragments.begin(); member != rest; ++member)
        rest = std::partition(rest, fragments.end(),
                              [&](const Fragment& other) { return overlap(*member, other); });
    fragments.erase(rest, fragments.end());
    return fragments;
}

std::optional<uint32_t> repeated_rank(const std::vector<Fragment>& fragments) {
    std::set<uint32_t> seen;
    for (const Fragment& fragment : fragments) {
        for (const uint32_t rank : fragment.ranks) {
            if (!seen.insert(rank).second) return rank;
        }
    }
    return std::nullopt;
}

}  // namespace rankscope::tools
