#include "writers/otf2/seal/properties.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "writers/otf2/common/labels.hpp"
#include "writers/otf2/common/library.hpp"
#include "writers/otf2/common/names.hpp"

namespace rankscope::otf2 {
namespace {

// The whole anchor file must fit one chunk of 256 KiB.
constexpr size_t most_notes = 20;
constexpr size_t longest_rank_list = 32 * 1024;

}  // namespace

void Properties::add(const Part& part) {
    if (!first_process_) first_process_ = part.contents.process;
    if (mpi_.empty()) mpi_ = part.contents.mpi.started.library;
    for (const std::string& note : part.contents.notes) add_note(note);
    for (const journal::Untraced& untraced : part.contents.untraced) add_untraced(untraced);
    has_mpi_ranks_ = has_mpi_ranks_ || part.contents.uses_mpi();
    cut_short_ = cut_short_ || part.cut_short;
    has_totals_ = has_totals_ || part.has_totals;
    has_trace_ = has_trace_ || part.has_trace;
    whole_ = whole_ && part.whole;
    messages_complete_ = messages_complete_ && part.messages_complete;
    omits_locks_ = omits_locks_ || part.contents.process.omits_locks;
    const bool has_plain_threads = std::ranges::count_if(part.contents.locations, [](const auto& each) {
                                       return each.place.number == 0;
                                   }) > 1;
    has_plain_threads_ = has_plain_threads_ || has_plain_threads;
    reuses_locations_ =
        reuses_locations_ || (has_plain_threads && part.metrics.starts > part.locations.size());
}

void Properties::add_note(const std::string& note) {
    if (std::find(notes_.begin(), notes_.end(), note) != notes_.end()) return;
    if (notes_.size() < most_notes) {
        notes_.push_back(note);
    } else {
        ++further_notes_;
    }
}

void Properties::add_untraced(const journal::Untraced& untraced) {
    untraced_.try_emplace(untraced.runtime, untraced.sentence() + ".");
}

void Properties::write(OTF2_Archive* archive, const std::vector<uint32_t>& missing_ranks) const {
    auto set_flag = [&](const char* name, bool value) {
        check(OTF2_Archive_SetBoolProperty(archive, name, value, true));
    };
    auto set_text = [&](const char* name, const std::string& text) {
        // To the library, an empty text is a request to remove the property.
        if (text[0] != '\0') check(OTF2_Archive_SetProperty(archive, name, text.c_str(), true));
    };

    std::vector<std::string> notes = notes_;
    if (further_notes_ > 0) notes.push_back(fmt::format("There are {} more notes.", further_notes_));
    std::string missing = as_ranges(missing_ranks);
    if (missing.size() > longest_rank_list) {
        missing.resize(missing.rfind(',', longest_rank_list));
        notes.push_back(
            fmt::format("{} ranks are missing. Only the first are listed.", missing_ranks.size()));
    }

    check(OTF2_Archive_SetCreator(archive, "rankscope " RANKSCOPE_VERSION));
    set_flag(names::messages_complete,
             messages_complete_ && missing.empty() && !untraced_.contains(journal::Untraced::mpi));
    const bool has_all_openmp = whole_ && !untraced_.contains(journal::Untraced::openmp);
    set_flag("OTF2::THREAD_FORK_JOIN_EVENT_COMPLETE", has_all_openmp);
    set_flag("OTF2::THREAD_CREATE_WAIT_EVENT_COMPLETE", !has_plain_threads_);
    set_flag("OTF2::THREAD_LOCK_EVENT_COMPLETE", has_all_openmp && !omits_locks_);
    set_flag("OTF2::PTHREAD_LOCATION_REUSED", reuses_locations_);
    set_text("RANKSCOPE::FORMAT", "1");
    set_text(names::mode, !has_totals_ ? "trace" : has_trace_ ? names::mixed_mode : names::profile_mode);
    set_flag(names::complete, whole_ && missing.empty() && untraced_.empty());
    set_flag(names::cut_short, cut_short_);
    if (!untraced_.empty()) set_text(names::untraced, as_text(untraced_));
    set_text("RANKSCOPE::MISSING_RANKS", missing);
    if (!notes.empty()) {
        set_text(names::notes, as_text(notes));
    }
    set_text(names::directory, first_process_->directory);
    set_text(names::command, fmt::format("{}", fmt::join(first_process_->command, " ")));
    set_text("RANKSCOPE::MPI", mpi_);
    set_text("RANKSCOPE::CONFIG_FILE", first_process_->config_file);
    set_text("RANKSCOPE::CONFIG", first_process_->config_text);
    set_text("RANKSCOPE::OVERRIDES", first_process_->config_overrides);
}

}  // namespace rankscope::otf2
