/* Shelves of books, counted images, an event bus, packets and a parser. */
#include <stdlib.h>
#include <string.h>

typedef struct Book { int pages; struct Book *next; } Book;
typedef struct { char *label; Book *books; size_t count; int limit; } Shelf;
typedef struct { int width, height; } ShelfSize;
typedef struct { int version; const ShelfSize *size; } ShelfOptions;
typedef struct { size_t length; char *titles[2]; } TitleList;
typedef struct { Shelf *shelf; } Cursor;
typedef struct { int references, width; } Image;
typedef void (*Handler)(int, void *);
typedef struct { Handler handler, done; void *data, *done_data; void (*destroy)(void *); int pending; } Bus;
typedef struct { unsigned char *bytes; size_t length; void (*release)(unsigned char *, size_t); } Packet;

/* The sanitizer sees a read of freed memory only inside libc. */
#define READ(place) ({ __typeof__((place) + 0) copy; memcpy(&copy, &(place), sizeof copy); copy; })

Book *book_new(int pages) { Book *b = calloc(1, sizeof *b); b->pages = pages; return b; }
int book_pages(const Book *b) { return READ(b->pages); }
void book_free(Book *b) { free(b); }

Shelf *shelf_new(void) { Shelf *s = calloc(1, sizeof *s); s->label = strdup("fiction"); return s; }
/* Stores a handle even when it fails. */
int shelf_open(const char *name, Shelf **out) { *out = shelf_new(); return *name ? 0 : 2; }
void shelf_free(Shelf *s) {
    if (!s) return;
    for (Book *b = s->books, *next; b; b = next) { next = b->next; free(b); }
    free(s->label);
    free(s);
}
size_t shelf_count(const Shelf *s) { return s->count; }
const char *shelf_get_label(const Shelf *s) { return s->label; }
const unsigned char *shelf_get_data(const Shelf *s, size_t *length) { *length = strlen(s->label); return (unsigned char *)s->label; }
int shelf_describe(const Shelf *s, int verbose, char **out) { *out = strdup(verbose ? "a shelf of fiction" : s->label); return 0; }
void shelf_string_free(char *s) { free(s); }
void shelf_adopt_book(Shelf *s, Book *b) { b->next = s->books; s->books = b; s->count++; }
Book *shelf_create_book(Shelf *s, int pages) { Book *b = book_new(pages); shelf_adopt_book(s, b); return b; }
/* Takes the book even when it fails. */
int shelf_offer_book(Shelf *s, Book *b) { if (!b->pages) { free(b); return -1; } shelf_adopt_book(s, b); return 0; }
/* Adds a copy. */
int shelf_add_book(Shelf *s, const Book *b) { shelf_create_book(s, b->pages); return 0; }
int shelf_configure(Shelf *s, const ShelfOptions *o) { return s->limit = o->size ? o->size->width * o->size->height : 0; }

TitleList *shelf_list_titles(const Shelf *s) {
    TitleList *l = malloc(sizeof *l);
    *l = (TitleList){2, {strdup(s->label), strdup("index")}};
    return l;
}
size_t title_list_length(const TitleList *l) { return READ(l->length); }
const char *title_list_get(const TitleList *l, size_t i) { return l->titles[i]; }
void title_list_free(TitleList *l) { free(l->titles[0]); free(l->titles[1]); free(l); }

Cursor *cursor_new(Shelf *s) { Cursor *c = malloc(sizeof *c); c->shelf = s; return c; }
size_t cursor_remaining(const Cursor *c) { return c->shelf->count; }
void cursor_free(Cursor *c) { free(c); }

Image *image_create(int width) { Image *i = malloc(sizeof *i); *i = (Image){1, width}; return i; }
int image_width(const Image *i) { return i->width; }
Image *image_ref(Image *i) { i->references++; return i; }
void image_unref(Image *i) { if (--i->references == 0) free(i); }

/* The gallery keeps a reference of its own. */
static Image *shown;
void gallery_show(Image *i) { shown = image_ref(i); }
void gallery_close(void) { image_unref(shown); shown = NULL; }

Bus *bus_new(void) { return calloc(1, sizeof(Bus)); }
void bus_subscribe(Bus *b, Handler handler, void *data, void (*destroy)(void *)) {
    if (b->destroy) b->destroy(b->data);
    b->handler = handler, b->data = data, b->destroy = destroy;
}
void bus_set_handler(Bus *b, Handler handler, void *data) { bus_subscribe(b, handler, data, NULL); }
void bus_emit(Bus *b, int value) { if (b->handler) b->handler(value, b->data); }
/* On success `done` runs exactly once, later. On failure it never runs. */
int bus_post(Bus *b, int value, Handler done, void *data) {
    if (b->done) return -1;
    b->done = done, b->done_data = data, b->pending = value;
    return 0;
}
void bus_for_each_pending(Bus *b, Handler visit, void *data) { for (int i = 1; i <= 3; i++) visit(b->pending + i, data); }
void bus_free(Bus *b) {
    if (b->done) b->done(b->pending, b->done_data);
    if (b->destroy) b->destroy(b->data);
    free(b);
}

Packet *packet_wrap(unsigned char *bytes, size_t length, void (*release)(unsigned char *, size_t)) {
    Packet *p = malloc(sizeof *p);
    *p = (Packet){bytes, length, release};
    return p;
}
int packet_sum(const Packet *p) { int sum = 0; for (size_t i = 0; i < p->length; i++) sum += p->bytes[i]; return sum; }
void packet_free(Packet *p) { p->release(p->bytes, p->length); free(p); }

typedef struct { const char *input; } Parser;
Parser *parser_new(void) { return calloc(1, sizeof(Parser)); }
void parser_set_input(Parser *p, const char *input) { p->input = input; }
size_t parser_remaining(const Parser *p) { return strlen(p->input); }
void parser_free(Parser *p) { free(p); }

int library_is_running(void) { return 1; }

/* Fails only for a null handle. */
int shelf_get_capacity(const Shelf *s, size_t *capacity) { return s ? (*capacity = 8, 0) : -1; }
void shelf_look_up(const int *number, Handler done, void *data) { done(*number, data); }
void shelf_with_note(void *note, void (*cleanup)(void *, void *), void *userdata) { cleanup(userdata, note); }

typedef struct { const char *name; } Kind;
size_t kind_name_length(const Kind *k) { return strlen(k->name); }

typedef struct { int pages; } Draft;
Draft *draft_in(void *memory) { return memory; }
int draft_write(Draft *d, int pages) { return (d->pages = pages) > 0 ? 0 : -1; }
void draft_clear(Draft *d) { d->pages = 0; }

/* Leaves the book in its place. */
int book_lend(Book **b) { return (*b)->pages; }
