/* Finds the functions of a library that is opened at run time. */
#ifndef COMMON_SYMBOLS_H
#define COMMON_SYMBOLS_H

#include <dlfcn.h>
#include <stdbool.h>
#include <string.h>

/* Sets the function pointer at `pointer`, to NULL if the library lacks the symbol. */
static inline bool find_symbol(void *library, const char *symbol, void *pointer) {
    void *address = dlsym(library, symbol);
    memcpy(pointer, &address, sizeof address);
    return address != NULL;
}

#endif
