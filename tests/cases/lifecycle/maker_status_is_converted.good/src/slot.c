#include <stdlib.h>

int slot_open(int size, char **out) {
    if (size < 1) return -1;
    *out = malloc(size);
    return 0;
}

void slot_free(char *slot) { free(slot); }
