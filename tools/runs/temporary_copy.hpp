#pragma once

#include "writers/run/run_directory.hpp"

namespace rankscope::tools {

// A run that can be recovered in the place of one that may not be changed. Its large files are links to the
// original's. It is removed with this object, or when this process dies.
class TemporaryCopy {
public:
    // With an empty `parent`, it goes to $TMPDIR.
    TemporaryCopy(const journal::RunDirectory& original, const std::string& parent);
    TemporaryCopy(const TemporaryCopy&) = delete;

    const journal::RunDirectory& run() const { return run_; }

private:
    // A child that removes a directory when its pipe closes, as it does under any signal too.
    class Remover {
    public:
        explicit Remover(const std::filesystem::path& directory);
        Remover(const Remover&) = delete;
        ~Remover();

    private:
        journal::File pipe_;
        pid_t child_ = 0;
    };

    journal::RunDirectory run_;
    Remover remover_;
};

}  // namespace rankscope::tools
