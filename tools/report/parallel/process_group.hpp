#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

namespace rankscope::report {

// The processes of one mpirun, which exchange data through a directory. Files serve instead of MPI, so that
// one rankscope program works with every MPI and with none.
class ProcessGroup {
public:
    // Null unless a launcher started this process as one of several. A group shares one `purpose`.
    static std::unique_ptr<ProcessGroup> join(const std::string& parent, const std::string& purpose);

    ProcessGroup(std::string directory, uint32_t process, uint32_t processes);
    ProcessGroup(const ProcessGroup&) = delete;
    ProcessGroup& operator=(const ProcessGroup&) = delete;
    ~ProcessGroup();

    uint32_t process() const { return process_; }
    uint32_t processes() const { return processes_; }
    std::string path(std::string_view name, uint32_t process) const;

    // Every process gives `mine`, and is handed what each one gave, in their order.
    void all_gather(std::string_view mine, const std::function<void(std::string_view)>& take);
    // Ends the exchange. The leader alone may go on reading the others' files.
    void leave();

private:
    void handshake();
    std::string await(const std::string& file) const;

    std::string directory_;
    uint32_t process_;
    uint32_t processes_;
    unsigned round_ = 0;
    bool has_left_ = false;
};

}  // namespace rankscope::report
