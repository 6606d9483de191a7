#include <stdlib.h>

void text_trim(char **text, int is_bad) {
  int failed = 0;
  if (is_bad) { free(*text); failed = 1; }
  if (__builtin_expect(failed, 0)) *text = NULL;
}
