/* Names the phases of a program for rankscope. For C and C++.
 *
 *     rankscope_begin("solver");
 *     ...
 *     rankscope_end();
 *
 * There is nothing to link, and without the preload the calls do nothing. You may copy this file into your
 * project.
 */

#ifndef RANKSCOPE_H
#define RANKSCOPE_H

#if defined(__linux__) && defined(__GNUC__)

/* It is weak, so that a program links even where dlsym is in a library of its own. */
extern void* rankscope_dlsym_(void* handle, const char* name) __asm__("dlsym") __attribute__((weak));

typedef void (*rankscope_function_)(const char* name);

static __inline__ void rankscope_nothing_(const char* name) {
    (void)name;
}

static __inline__ void rankscope_call_(rankscope_function_* known, const char* symbol, const char* name) {
    rankscope_function_ function = __atomic_load_n(known, __ATOMIC_RELAXED);
    if (!function) {
        void* everywhere = 0; /* RTLD_DEFAULT */
        void* found = rankscope_dlsym_ ? rankscope_dlsym_(everywhere, symbol) : everywhere;
        function = rankscope_nothing_;
        if (found) __builtin_memcpy(&function, &found, sizeof function);
        __atomic_store_n(known, function, __ATOMIC_RELAXED);
    }
    function(name);
}

/* Begins a phase on the calling thread. The name is copied. Phases may nest. */
static __inline__ void rankscope_begin(const char* name) {
    static rankscope_function_ known;
    rankscope_call_(&known, "rankscope_phase_begin", name);
}

/* Ends the calling thread's innermost phase. */
static __inline__ void rankscope_end(void) {
    static rankscope_function_ known;
    rankscope_call_(&known, "rankscope_phase_end", "");
}

#else

#define rankscope_begin(name) ((void)(name))
#define rankscope_end() ((void)0)

#endif

#ifdef __cplusplus
/* A phase that lasts as long as the object: rankscope_scope phase("solver"); */
class rankscope_scope {
public:
    explicit rankscope_scope(const char* name) { rankscope_begin(name); }
    rankscope_scope(const rankscope_scope&) = delete;
    rankscope_scope& operator=(const rankscope_scope&) = delete;
    ~rankscope_scope() { rankscope_end(); }
};
#endif

#endif
