#pragma once

// The names and roles of OpenMP's constructs, which are Score-P's.

#include "preload/runtime/region.hpp"

namespace rankscope::openmp::regions {

constexpr Region construct(const char* name, OTF2_RegionRole role, const Region* follower = nullptr) {
    return {name, OTF2_PARADIGM_OPENMP, role, true, follower};
}

constexpr Region implicit_barrier_then(const Region* follower) {
    return construct("!$omp implicit barrier", OTF2_REGION_ROLE_IMPLICIT_BARRIER, follower);
}

constexpr Region parallel_then(const Region* barrier) {
    return construct("!$omp parallel", OTF2_REGION_ROLE_PARALLEL, barrier);
}

constexpr Region function(const char* name) {
    return {name, OTF2_PARADIGM_OPENMP, OTF2_REGION_ROLE_WRAPPER};
}

// A construct that ends in a barrier has that as its first follower. Its second is what it encloses.
inline constexpr uint32_t barrier_offset = 1;
inline constexpr uint32_t enclosed_offset = 2;

inline constexpr Region barrier = construct("!$omp barrier", OTF2_REGION_ROLE_BARRIER);
inline constexpr Region implicit_barrier = implicit_barrier_then(nullptr);

inline constexpr Region loop = construct("!$omp for", OTF2_REGION_ROLE_LOOP, &implicit_barrier);
inline constexpr Region sections = construct("!$omp sections", OTF2_REGION_ROLE_SECTIONS, &implicit_barrier);
inline constexpr Region single_block = construct("!$omp single sblock", OTF2_REGION_ROLE_SINGLE_SBLOCK);
inline constexpr Region single_barrier = implicit_barrier_then(&single_block);
inline constexpr Region single = construct("!$omp single", OTF2_REGION_ROLE_SINGLE, &single_barrier);
inline constexpr Region masked = construct("!$omp masked", OTF2_REGION_ROLE_MASTER);

inline constexpr Region parallel = parallel_then(&implicit_barrier);
inline constexpr Region parallel_loop_barrier = implicit_barrier_then(&loop);
inline constexpr Region parallel_loop = parallel_then(&parallel_loop_barrier);
inline constexpr Region parallel_sections_barrier = implicit_barrier_then(&sections);
inline constexpr Region parallel_sections = parallel_then(&parallel_sections_barrier);
inline constexpr Region teams = construct("!$omp teams", OTF2_REGION_ROLE_PARALLEL, &implicit_barrier);

inline constexpr Region task = construct("!$omp task", OTF2_REGION_ROLE_TASK);
inline constexpr Region untied_task = construct("!$omp task untied", OTF2_REGION_ROLE_TASK_UNTIED);
inline constexpr Region create_task = construct("!$omp create task", OTF2_REGION_ROLE_TASK_CREATE, &task);
inline constexpr Region create_untied_task =
    construct(create_task.name, OTF2_REGION_ROLE_TASK_CREATE, &untied_task);
inline constexpr Region taskloop = construct("!$omp taskloop", OTF2_REGION_ROLE_TASK_CREATE);
inline constexpr Region taskwait = construct("!$omp taskwait", OTF2_REGION_ROLE_TASK_WAIT);
inline constexpr Region taskgroup = construct("!$omp taskgroup", OTF2_REGION_ROLE_TASK_WAIT);

// The follower of these two is the block that the thread is let into.
inline constexpr Region critical_block = construct("!$omp critical sblock", OTF2_REGION_ROLE_CRITICAL_SBLOCK);
inline constexpr Region critical = construct("!$omp critical", OTF2_REGION_ROLE_CRITICAL, &critical_block);
inline constexpr Region ordered_block = construct("!$omp ordered sblock", OTF2_REGION_ROLE_ORDERED_SBLOCK);
inline constexpr Region ordered = construct("!$omp ordered", OTF2_REGION_ROLE_ORDERED, &ordered_block);

inline constexpr Region set_lock = function("omp_set_lock");
inline constexpr Region test_lock = function("omp_test_lock");
inline constexpr Region unset_lock = function("omp_unset_lock");
inline constexpr Region set_nest_lock = function("omp_set_nest_lock");
inline constexpr Region test_nest_lock = function("omp_test_nest_lock");
inline constexpr Region unset_nest_lock = function("omp_unset_nest_lock");

}  // namespace rankscope::openmp::regions
