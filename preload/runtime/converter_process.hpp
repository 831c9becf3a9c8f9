#pragma once

#include "writers/journal/file.hpp"

namespace rankscope {

// The program that turns this process's journal into its share of the archive. Being a process of its own,
// it keeps OTF2 and libdw away from the application, and finishes even if the application is killed.
class ConverterProcess {
public:
    // It waits until `finish` is called or this process is gone. It shares the lock on the run.
    ConverterProcess(const std::filesystem::path& journal_stem, const journal::File& run_lock);

    // Lets it convert, and waits until it has.
    void finish();

private:
    journal::File socket_;
};

}  // namespace rankscope
