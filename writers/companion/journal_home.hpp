#pragma once

#include "writers/copy/journal_copier.hpp"
#include "writers/run/companion_messages.hpp"
#include "writers/run/run_use.hpp"

namespace rankscope::companion {

// A journal's place in its run's directory.
class JournalHome {
public:
    // Finds or makes the run, joins its users, and makes the journal's files. If an earlier companion of the
    // process has done so, it takes its place.
    JournalHome(const journal::LocalJournal& local, const messages::Start& start);

    const messages::Welcome& welcome() const { return welcome_; }
    journal::JournalCopier& copier() { return *copier_; }
    journal::RunUse& use() { return *use_; }
    // Where it is now. Throws if it is gone.
    std::filesystem::path find_stem() const;

private:
    void join(const messages::Start& start);
    void enter(const journal::RunDirectory& run, const messages::Start& start);
    journal::JournalFiles create_files(const std::filesystem::path& stem,
                                       const std::string& journal_directory);

    const journal::LocalJournal& local_;
    journal::Control& control_;
    messages::Welcome welcome_;
    std::optional<journal::RunUse> use_;
    std::optional<journal::JournalCopier> copier_;
};

}  // namespace rankscope::companion
