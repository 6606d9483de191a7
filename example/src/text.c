#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Points *text at an upper-case copy. The old string is still the caller's to free. */
void to_upper(char **text) {
    char *copy = strdup(*text);
    if (!copy) abort();
    for (size_t i = 0; copy[i]; i++)
        copy[i] = (char)toupper((unsigned char)copy[i]);
    *text = copy;
}
