#include "tools/report/archive/regions.hpp"

namespace rankscope::report {
namespace {

Role mpi_role(const std::string& name) {
    if (name == "MPI_Init" || name == "MPI_Init_thread") return Role::init;
    if (name == "MPI_Finalize") return Role::finalize;
    for (const char* poll : {"MPI_Probe", "MPI_Mprobe", "MPI_Iprobe", "MPI_Improbe", "MPI_Test",
                             "MPI_Testall", "MPI_Testany", "MPI_Testsome"}) {
        if (name == poll) return Role::poll;
    }
    return Role::other;
}

}  // namespace

Region classify_region(const std::string& name, OTF2_RegionRole role, OTF2_Paradigm paradigm) {
    if (paradigm == OTF2_PARADIGM_MPI || name.starts_with("MPI_")) {
        return {name, {}, Activity::mpi, mpi_role(name)};
    }
    if (name == "TRACE BUFFER FLUSH") return {name, {}, Activity::tracer, Role::other};
    if (paradigm != OTF2_PARADIGM_OPENMP) return {name, {}, Activity::computation, Role::other};
    switch (role) {
        case OTF2_REGION_ROLE_BARRIER:
        case OTF2_REGION_ROLE_IMPLICIT_BARRIER:
            // Score-P gives this role to taskwait and taskgroup too, which involve one thread only.
            return {name,
                    {},
                    Activity::openmp,
                    name.starts_with("!$omp task") ? Role::other : Role::team_barrier};
        case OTF2_REGION_ROLE_CRITICAL:
        case OTF2_REGION_ROLE_ORDERED:
        case OTF2_REGION_ROLE_TASK_CREATE:
        case OTF2_REGION_ROLE_TASK_WAIT:
        case OTF2_REGION_ROLE_FLUSH:
        case OTF2_REGION_ROLE_ATOMIC:
            return {name, {}, Activity::openmp, Role::other};
        default:
            return {
                name, {}, name.starts_with("omp_") ? Activity::openmp : Activity::computation, Role::other};
    }
}

}  // namespace rankscope::report
