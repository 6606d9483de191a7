/* The C side of the cases in this folder. Only the bodies say who owns what. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct doc {
    long id;
    char *title;
    const char *kind;
} doc;

doc *doc_new(const char *title) {
    doc *made = calloc(1, sizeof *made);
    made->title = strdup(title);
    made->kind = "plain";
    return made;
}

void doc_free(doc *d) {
    if (d == NULL)
        return;
    free(d->title);
    free(d);
}

size_t doc_length(const doc *d) { return strlen(d->title); }

doc *doc_copy(const doc *d) { return doc_new(d->title); }

char *doc_title(const doc *d) { return d->title; }

int doc_open(const char *name, doc **out) {
    if (*name == '\0')
        return -1;
    *out = doc_new(name);
    return 0;
}

void doc_close(doc **d) {
    doc_free(*d);
    *d = NULL;
}

/* Always moves the document; the result says whether it has a title. */
int doc_compact(doc **d) {
    doc *moved = doc_copy(*d);
    doc_free(*d);
    *d = moved;
    return moved->title[0] ? 0 : -1;
}

int doc_validate(doc **d) {
    if ((*d)->title[0] == '\0') {
        doc_close(d);
        return -1;
    }
    return 0;
}

typedef struct shelf {
    long id;
    doc *top;
} shelf;

shelf *shelf_new(void) { return calloc(1, sizeof(shelf)); }

void shelf_free(shelf *s) {
    doc_free(s->top);
    free(s);
}

int shelf_put(shelf *s, doc *d) {
    if (s->top != NULL)
        return -1;
    s->top = d;
    return 0;
}

doc *shelf_top(shelf *s) { return s->top; }

doc *shelf_take(shelf *s) {
    doc *top = s->top;
    s->top = NULL;
    return top;
}

typedef struct font {
    long id;
    char *name;
    int references;
} font;

font *font_new(const char *name) {
    font *made = calloc(1, sizeof *made);
    made->name = strdup(name);
    made->references = 1;
    return made;
}

void font_ref(font *f) { f->references++; }

void font_unref(font *f) {
    assert(strlen(f->name) > 0);
    if (--f->references == 0) {
        free(f->name);
        free(f);
    }
}

typedef struct {
    char *data;
    size_t length;
} buf;

void buf_init(buf *b) {
    b->data = malloc(1);
    b->length = 0;
}

void buf_push(buf *b, char byte) {
    b->data = realloc(b->data, b->length + 1);
    b->data[b->length++] = byte;
}

void buf_destroy(buf *b) { free(b->data); }
