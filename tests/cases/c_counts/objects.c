/* Structs with counters, of which some count references. The names are no guide. */
#include <stdlib.h>

#define NEW(name) \
    struct name *made = calloc(1, sizeof *made); \
    return made

struct page { int reflow_count; };
struct page *page_new(void) { NEW(page); }
void page_bump(struct page *p) { p->reflow_count++; }
void page_end(struct page *p) { free(p); }

/* The counter falls on the way out, and the free does not depend on it. */
struct room { int users; };
struct room *room_new(void) { NEW(room); }
void room_bump(struct room *r) { r->users++; }
void room_end(struct room *r) {
    while (r->users > 0) r->users--;
    free(r);
}

/* `n` counts references here, and elements in `list`. */
typedef struct glyph { int box[8], n; } Glyph;
Glyph *glyph_new(void);
void glyph_bump(Glyph *g) { g->n += 1; }
static void glyph_destroy(Glyph *g) { free(g); }
void glyph_end(struct glyph *g) {
    if (--g->n > 0) return;
    glyph_destroy(g);
}

struct list { int n; };
struct list *list_new(void) { NEW(list); }
void list_bump(struct list *l) { l->n++; }
void list_end(struct list *l) { free(l); }

/* The count is in a header, and a helper lowers it. */
struct shape { struct { int box[8], owners; } base; };
void shape_bump(struct shape *s) { s->base.owners = s->base.owners + 1; }
static int is_last(struct shape *s) { return --s->base.owners <= 0; }
void shape_end(struct shape *s) {
    if (is_last(s)) free(s);
}

/* Functions that are not in sight change the count. */
struct task { int holds; };
void number_inc(int *number);
int number_dec_and_test(int *number);
void task_bump(struct task *t) { number_inc(&t->holds); }
void task_end(struct task *t) {
    if (number_dec_and_test(&t->holds)) free(t);
}

/* Only this much of the library is in sight, as when it is inline in a header. */
struct port { int links; };
void port_bump(struct port *p) { p->links++; }
