#pragma once

#include <optional>

#include "writers/journal/file.hpp"

namespace rankscope {

// The program that notes until when this process lives, and turns its journal into its files of the archive.
// Being a process of its own, it keeps OTF2 and libdw away from the application, and outlives it.
class ConverterProcess {
public:
    // It shares the lock on the run.
    ConverterProcess(const std::filesystem::path& journal_stem, const journal::File& run_lock);

    // Nothing if it cannot be started, or if the application's `wait` would then find it.
    static std::optional<ConverterProcess> try_start_hidden(const std::filesystem::path& journal_stem,
                                                            const journal::File& run_lock);

    // It will convert once `finish` is called or this process is gone. False if it is out of reach.
    bool request_conversion();
    // Lets it convert, and waits until it has.
    void finish();

private:
    journal::File socket_;
};

}  // namespace rankscope
