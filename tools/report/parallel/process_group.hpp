#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "tools/report/parallel/mpi/interface.hpp"

namespace rankscope::report {

// The processes of one mpirun, which share an analysis.
class ProcessGroup {
public:
    // Null unless a launcher started this process as one of several, and an MPI connects them.
    static std::unique_ptr<ProcessGroup> join();

    explicit ProcessGroup(const MpiCalls& mpi);
    ProcessGroup(const ProcessGroup&) = delete;
    ProcessGroup& operator=(const ProcessGroup&) = delete;
    // If it has not left, the others learn that it has failed.
    ~ProcessGroup();

    uint32_t process() const { return process_; }
    uint32_t processes() const { return processes_; }

    // Sends a parcel to each process, and hands `take` those that come. Every process must call it. Returns
    // whether any of them `has_more`.
    bool exchange(std::vector<std::string> parcels, bool has_more,
                  const std::function<void(std::string_view)>& take);
    // Ends the exchange, and MPI with it.
    void leave();

private:
    // What one process tells another before each transfer.
    struct Offer {
        int size = 0;
        bool has_parcels = false;  // for anyone
        bool has_more = false;
        bool has_failed = false;
    };

    std::vector<Offer> trade(const std::vector<Offer>& offers);
    void transfer(std::vector<std::string>& parcels, const std::vector<Offer>& offers,
                  const std::function<void(std::string_view)>& take) const;

    const MpiCalls& mpi_;
    int process_ = 0;
    int processes_ = 0;
    bool has_left_ = false;
};

}  // namespace rankscope::report
