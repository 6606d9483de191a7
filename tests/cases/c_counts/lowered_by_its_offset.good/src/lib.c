#include <stddef.h>
#include <stdlib.h>

struct badge { long id; int references; };

static void any_free(void *value, size_t offset) {
  if (--*(int *)((char *)value + offset) == 0) free(value);
}

struct badge *badge_new(void) { struct badge *b = malloc(sizeof *b); b->references = 1; return b; }
void badge_up(struct badge *b) { b->references++; }
void badge_free(void *b) { any_free(b, sizeof(long)); }
