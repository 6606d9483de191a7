#include <stdlib.h>
#include <string.h>

void slot_store(char **slot, const char *value) {
    *slot = strdup(value);
}
