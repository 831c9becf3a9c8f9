#pragma once

#include "writers/otf2/common/part.hpp"

namespace rankscope::otf2 {

// What the anchor file says about the run as a whole.
class Properties {
public:
    void add(const Part& part);
    void add_note(const std::string& note);
    void add_untraced(const journal::Untraced& untraced);
    bool has_mpi_ranks() const { return has_mpi_ranks_; }
    const std::vector<std::string>& notes() const { return notes_; }
    void write(OTF2_Archive* archive, const std::vector<uint32_t>& missing_ranks) const;

private:
    std::optional<journal::ProcessDefinition> first_process_;
    std::string mpi_;
    std::vector<std::string> notes_;
    size_t further_notes_ = 0;
    std::map<std::string, std::string> untraced_;  // a sentence for each runtime
    bool has_mpi_ranks_ = false;
    bool cut_short_ = false;
    bool has_trace_ = false;
    bool has_totals_ = false;
    bool whole_ = true;
    bool messages_complete_ = true;
    bool omits_locks_ = false;
    bool has_plain_threads_ = false;  // neither masters nor OpenMP workers
    bool reuses_locations_ = false;
};

}  // namespace rankscope::otf2
