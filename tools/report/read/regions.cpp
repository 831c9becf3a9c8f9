#include "tools/report/read/definition_steps.hpp"

#include "writers/otf2/common/names.hpp"

namespace rankscope::report {
namespace {

// Whether a call may have to wait for another rank.
bool is_blocking(const std::string& name, OTF2_RegionRole role) {
    const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
    if (name.starts_with("MPI_I") || name.starts_with("MPI_File_i") || has("_init")) return false;
    if (name.starts_with("MPI_File_") && (has("_all") || has("_ordered"))) return true;
    for (const char* start :
         {"MPI_Wait", "MPI_Send", "MPI_Ssend", "MPI_Recv", "MPI_Neighbor_", "MPI_Win_lock", "MPI_Win_unlock",
          "MPI_Win_flush", "MPI_Win_start", "MPI_Win_complete", "MPI_Win_wait", "MPI_File_open",
          "MPI_File_close", "MPI_File_sync", "MPI_File_set_view"}) {
        if (name.starts_with(start)) return true;
    }
    return role == OTF2_REGION_ROLE_BARRIER ||
           (role >= OTF2_REGION_ROLE_COLL_ONE2ALL && role <= OTF2_REGION_ROLE_COLL_OTHER);
}

Role mpi_role(const std::string& name, OTF2_RegionRole role, const Definitions& definitions) {
    if (const Role known = start_or_end_role(name); known != Role::other) return known;
    for (const char* poll : {"MPI_Probe", "MPI_Mprobe", "MPI_Iprobe", "MPI_Improbe", "MPI_Test",
                             "MPI_Testall", "MPI_Testany", "MPI_Testsome"}) {
        if (name == poll) return Role::poll;
    }
    // If no message is missing, a send or receive without a record was to or from MPI_PROC_NULL.
    if (name.starts_with("MPI_Send") || name.starts_with("MPI_Ssend") || name.starts_with("MPI_Recv")) {
        if (definitions.property(otf2::names::messages_complete) == "true") return Role::other;
    }
    return is_blocking(name, role) ? Role::blocking : Role::other;
}

}  // namespace

Region classify_region(const std::string& name, OTF2_RegionRole role, OTF2_Paradigm paradigm,
                       const Definitions& definitions) {
    if (paradigm == OTF2_PARADIGM_MPI || (!definitions.is_own() && name.starts_with("MPI_"))) {
        const bool awaits_all = (role == OTF2_REGION_ROLE_BARRIER || role == OTF2_REGION_ROLE_COLL_ALL2ALL) &&
                                !name.starts_with("MPI_I") && !name.starts_with("MPI_Neighbor") &&
                                !name.ends_with("_init");
        return {name, {}, Activity::mpi, mpi_role(name, role, definitions), awaits_all};
    }
    if (paradigm == OTF2_PARADIGM_USER && definitions.is_own())
        return {name, {}, Activity::computation, Role::phase};
    if (name == "TRACE BUFFER FLUSH") return {name, {}, Activity::tracer, Role::other};
    if (role == OTF2_REGION_ROLE_FILE_IO || role == OTF2_REGION_ROLE_FILE_IO_METADATA)
        return {name, {}, Activity::io, Role::other};
    if (paradigm != OTF2_PARADIGM_OPENMP) return {name, {}, Activity::computation, Role::other};
    switch (role) {
        case OTF2_REGION_ROLE_BARRIER:
        case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
            // Score-P gives this role to taskwait and taskgroup too, which involve one thread only.
            return {name,
                    {},
                    Activity::openmp,
                    name.starts_with("!$omp task") ? Role::taskwait : Role::team_barrier};
        case OTF2_REGION_ROLE_TASK_WAIT:
            return {name, {}, Activity::openmp, Role::taskwait};
        case OTF2_REGION_ROLE_ORDERED_SBLOCK:
            return {name, {}, Activity::computation, Role::ordered_block};
        case OTF2_REGION_ROLE_CRITICAL:
        case OTF2_REGION_ROLE_ORDERED:
        case OTF2_REGION_ROLE_TASK_CREATE:
        case OTF2_REGION_ROLE_FLUSH:
        case OTF2_REGION_ROLE_ATOMIC:
            return {name, {}, Activity::openmp, Role::other};
        default:
            return {
                name, {}, name.starts_with("omp_") ? Activity::openmp : Activity::computation, Role::other};
    }
}

}  // namespace rankscope::report
