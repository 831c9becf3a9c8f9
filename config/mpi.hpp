#pragma once

#include "config/ranges.hpp"
#include "config/table.hpp"

namespace rankscope::config {

struct Mpi {
    enum class Group : uint8_t {
        lifetime,
        point_to_point,
        request,
        collective,
        communicator,
        one_sided,
        io,
        datatype,
        environment,
        query
    };

    // Names, patterns and groups, as the user wrote them.
    std::vector<std::string> include;
    std::vector<std::string> exclude;
    bool fold_polls = true;
    bool pcontrol = true;
    double start_s = 0;
    std::optional<double> stop_s;
    std::vector<Range> ranks;  // empty for all
    std::string ranks_place;

    bool records(std::string_view function, Group group) const;
    bool records_any_of(Group group) const;
    bool traces_rank(uint32_t rank) const;
};

void read(Table table, Mpi& mpi);

}  // namespace rankscope::config
