/* A library of which the lint sees only the declarations. */
#include <stdlib.h>
#include <string.h>

struct bag { char *items[4]; int count; };

char *item_new(void) { return strdup("item"); }
char *item_twin(char *item) { return strdup(item); }
void item_free(char *item) { free(item); }
size_t item_size(char *item) { return strlen(item); }
struct bag *bag_new(void) { return calloc(1, sizeof(struct bag)); }
void bag_put(struct bag *b, char *item) { b->items[b->count++] = item; }
/* A full bag leaves the item to the caller. */
int bag_offer(struct bag *b, char *item) { return b->count == 2 ? -1 : (bag_put(b, item), 0); }
void bag_begin_round(struct bag *b) { (void)b; }
void bag_end_round(struct bag *b) { (void)b; }
void bag_free(struct bag *b) {
  while (b->count) free(b->items[--b->count]);
  free(b);
}
