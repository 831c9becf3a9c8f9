/* A user's own tool for Kokkos and for NVTX. It prints what it is told. */

#include <stdint.h>
#include <stdio.h>

void kokkosp_push_profile_region(const char* name) {
    printf("tool: push %s\n", name);
}

void kokkosp_begin_parallel_for(const char* name, uint32_t device, uint64_t* id) {
    (void)name, (void)device;
    *id = 77;
}

void kokkosp_end_parallel_for(uint64_t id) {
    printf("tool: end %d\n", (int)id);
}

void kokkosp_finalize_library(void) {
    puts("tool: finalize");
}

static int push(const char* name) {
    printf("tool: push %s\n", name);
    return 5;
}

static const void* register_string(const void* domain, const char* text) {
    (void)domain;
    printf("tool: register %s\n", text);
    return text;
}

int InitializeInjectionNvtx2(const void* (*export_table)(uint32_t)) {
    enum { callbacks = 1, core = 1, domains = 5, push_a = 9, register_a = 10 };
    const struct {
        size_t size;
        int (*module_table)(int, void (****)(void), unsigned*);
    }* tables = export_table(callbacks);
    void (***table)(void) = NULL;
    unsigned size = 0;
    tables->module_table(core, &table, &size);
    *table[push_a] = (void (*)(void))push;
    tables->module_table(domains, &table, &size);
    *table[register_a] = (void (*)(void))register_string;
    return 1;
}
