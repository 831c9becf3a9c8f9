#pragma once

#include "writers/journal/journal_reader.hpp"

namespace rankscope::otf2 {

// The tasks that were created and never began. libgomp drops a cancelled task without a word.
class VanishedTasks {
public:
    explicit VanishedTasks(const journal::JournalReader& journal) : journal_(journal) {}

    // True, once, for such a task. Nothing past its creator's last task.
    // The first call reads the whole journal, and keeps a bit for each task.
    std::optional<bool> claim(journal::TaskId task);

private:
    void find();

    const journal::JournalReader& journal_;
    std::vector<std::vector<bool>> vanished_;  // by creator and generation
};

}  // namespace rankscope::otf2
