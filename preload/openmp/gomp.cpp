// GCC's libgomp has no tool interface, so its entry points are interposed.

#include <dlfcn.h>

#include "preload/openmp/teams.hpp"

namespace rankscope::openmp {
namespace {

using Body = void (*)(void*);
using Query = int (*)();

Query thread_number;
Query team_size;
Query default_team_size;

struct Fork {
    Body body;
    void* data;
    Team team;
};

// The closing barrier lies inside libgomp. A thread reaches it when the outlined function returns.
void run_member(void* argument) {
    const Fork& fork = *static_cast<const Fork*>(argument);
    Thread* thread = begin(fork.team, thread_number(), team_size());
    fork.body(fork.data);
    if (thread != nullptr) arrive(*thread);
}

template <void*& next, typename... Rest>
void parallel_entry(Body body, void* data, unsigned threads, Rest... rest) {
    const auto real = reinterpret_cast<void (*)(Body, void*, unsigned, Rest...)>(next);
    if (Thread::current() == nullptr) Process::start();
    Thread* master = Thread::attach();
    if (master == nullptr) return real(body, data, threads, rest...);

    Fork team{body, data,
              fork(*master, RANKSCOPE_CALLER, reinterpret_cast<void*>(body),
                   threads != 0 ? threads : default_team_size())};
    real(run_member, &team, threads, rest...);
    join(*master);
}

}  // namespace
}  // namespace rankscope::openmp

void* rankscope_wrap_openmp(const char* name, void* next, void* library) {
    using namespace rankscope::openmp;
    thread_number = reinterpret_cast<Query>(dlsym(library, "omp_get_thread_num"));
    team_size = reinterpret_cast<Query>(dlsym(library, "omp_get_num_threads"));
    default_team_size = reinterpret_cast<Query>(dlsym(library, "omp_get_max_threads"));
#define FUNCTION(function, ...)                                             \
    if (name == std::string_view(#function)) {                              \
        static void* real;                                                  \
        real = next;                                                        \
        return reinterpret_cast<void*>(&parallel_entry<real, __VA_ARGS__>); \
    }
#include "preload/openmp/functions.def"
#undef FUNCTION
    return next;
}
