#include <string.h>

char *strsep(char **text, const char *separators) { return strpbrk(*text, separators); }
