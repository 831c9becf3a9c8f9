/* Writes a file as soon as it is loaded. */

#include <stdio.h>

__attribute__((constructor)) static void on_load(void) {
    FILE* file = fopen("plugin", "w");
    fputs("loaded\n", file);
    fclose(file);
}
