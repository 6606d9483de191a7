#include <stdlib.h>
#include <string.h>

void slot_store(char **slot, const char *value) {
    free(*slot);
    *slot = strdup(value);
}
