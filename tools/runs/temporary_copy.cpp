#include "tools/runs/temporary_copy.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "config/environment/variables.hpp"

namespace rankscope::tools {
namespace fs = std::filesystem;
namespace {

// Recovery replaces and removes files, which leaves a link's target alone. It writes to none.
void link_all(const fs::path& from, const fs::path& to) {
    for (const fs::directory_entry& entry : fs::directory_iterator(from)) {
        const fs::path name = entry.path().filename();
        if (name == archive_files::locations || name == journal::RunDirectory::journals_name) {
            create_directory(to / name);
            link_all(entry, to / name);
        } else if (!entry.is_directory()) {
            create_symlink(absolute(entry.path()), to / name);
        }
    }
}

}  // namespace

TemporaryCopy::TemporaryCopy(const journal::RunDirectory& original, const std::string& parent)
    : run_(fs::path(parent.empty() ? environment_value("TMPDIR", "/tmp") : parent) /
           ("rankscope-" + journal::random_name()) / "run"),
      remover_(run_.path().parent_path()) {
    if (mkdir(run_.path().parent_path().c_str(), S_IRWXU) != 0) {
        journal::throw_errno(original.path().string() + " is read-only, and cannot be recovered in " +
                             run_.path().parent_path().parent_path().string() + " either");
    }
    create_directory(run_.path());
    link_all(original.path(), run_.path());
}

TemporaryCopy::Remover::Remover(const fs::path& directory) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) journal::throw_errno("pipe");
    const journal::File theirs(ends[0]);
    pipe_ = journal::File(ends[1]);
    child_ = fork();
    if (child_ < 0) journal::throw_errno("fork");
    if (child_ > 0) return;
    setsid();  // out of reach of Ctrl-C
    pipe_ = journal::File();
    char nothing = 0;
    TEMP_FAILURE_RETRY(read(theirs.descriptor(), &nothing, 1));
    std::error_code ignored;
    remove_all(directory, ignored);
    _exit(0);
}

TemporaryCopy::Remover::~Remover() {
    pipe_ = journal::File();
    waitpid(child_, nullptr, 0);
}

}  // namespace rankscope::tools
