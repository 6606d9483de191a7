#include <stdlib.h>

struct counter { int val; };
struct badge { struct counter refs; };

static int step_up(struct counter *c, int *left) { *left = ++c->val; return 1; }
static int step_back(struct counter *c, int *left) { *left = --c->val; return 1; }

struct badge *badge_new(void) { struct badge *b = malloc(sizeof *b); b->refs.val = 1; return b; }
void badge_up(struct badge *b) { int left; step_up(&b->refs, &left); }
void badge_free(struct badge *b) {
  int left;
  step_back(&b->refs, &left);
  if (left > 0) return;
  free(b);
}
