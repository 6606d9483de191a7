/* A library for each thing that a contract can say. finalint.toml describes it. */
#include <stdlib.h>
#include <string.h>

typedef void (*destructor)(void *);
struct shelf { char *title, *row; void *data[2], *kept; destructor free_data, free_kept; };
struct packet { char *bytes; };
struct counted { size_t refcount; };

struct shelf *shelf_new(destructor free_data) {
  struct shelf *s = calloc(1, sizeof *s);
  s->title = strdup("title"), s->row = strdup("row"), s->free_data = free_data;
  return s;
}
void shelf_open(struct shelf **out, destructor free_data) { *out = shelf_new(free_data); }
void shelf_free(struct shelf *s) {
  if (s->free_data) s->free_data(s->data[0]), s->free_data(s->data[1]);
  if (s->free_kept) s->free_kept(s->kept);
  free(s->title), free(s->row), free(s);
}
char *shelf_title(struct shelf *s) { return s->title; }
char *shelf_row(struct shelf *s) { return s->row; }
void shelf_step(struct shelf *s) { char *old = s->row; s->row = strdup("next"), free(old); }
void shelf_forget_title(struct shelf *s) { s->title = NULL; }
void shelf_set_data(struct shelf *s, int key, void *data) { s->data[key] = data; }
void *shelf_data(struct shelf *s, int key) { return s->data[key]; }
void shelf_keep(struct shelf *s, void *p, destructor free_kept) { s->kept = p, s->free_kept = free_kept; }
void text_unshelve(char *text, struct shelf *s) { if (s->kept == text) s->kept = NULL; }
/* Frees the text unless it is told to try again. */
int text_close(char *text, int result) { if (result != 11) free(text); return result; }
int text_flush(char *text) { return *text ? 0 : -1; }
int last_error(void) { return 11; }
char *text_ensure(char **cell) { return *cell ? *cell : (*cell = strdup("made")); }
void text_load(int id, char **text) { (void)id, *text = strdup("loaded"); }
struct packet *packet_new(void) { return calloc(1, sizeof(struct packet)); }
void packet_fill(struct packet *p) { p->bytes = strdup("bytes"); }
void packet_clear(struct packet *p) { free(p->bytes), p->bytes = NULL; }
void packet_free(struct packet *p) { packet_clear(p), free(p); }
struct counted *counted_new(void) { struct counted *c = malloc(sizeof *c); return c->refcount = 1, c; }
/* The sanitizer sees only what the C library reads. */
volatile size_t seen;
void counted_unref(struct counted *c) { seen = strlen((char *)c); if (--c->refcount == 0) free(c); }
/* The library keeps a reference to this one, so it is never floating. */
struct counted *counted_shared(void) { static struct counted *c; return c ? c : (c = counted_new()); }
struct counted *counted_sink(struct counted *c) { return c->refcount++, c; }
