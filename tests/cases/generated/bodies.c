/* The functions that the lint knows by their bodies. Each also has a twin that it knows only by
   contract, whose name starts with `ext`. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

bool coin(void);

struct buffer { char *data; size_t size; };
struct record { int tag; char *name; };

char *text_new(void) { return strdup("a new string"); }
char *text_name(void) { return "a lent string"; }
char *text_copy(const char *text) { return strdup(text ? text : "a copy of null"); }
char *text_same(char *text) { return text; }
char *text_rest(char *text) { return text + 1; }
size_t text_length(const char *text) { return text ? strlen(text) : 0; }
size_t text_measure(char **cell) { return text_length(*cell); }

char *text_grow(char *text) {
    char *grown = realloc(text, 32);
    strcpy(grown, "a longer string");
    return grown;
}

void text_free(char *text) { free(text); }
void text_finish(char *text, int mode) { if (mode == 1) free(text); }
void text_discard(char *text, int force) { if (force != 0) free(text); }

int text_try_check(char *text) {
    if (coin()) return 3;
    free(text);
    return -1;
}

int text_try_send(char *text) {
    if (coin()) return 0;
    free(text);
    return 1;
}

void text_fill(char **cell) { *cell = text_new(); }
void text_dup(char **cell) { *cell = text_copy(*cell); }
void text_lend(char **cell) { *cell = "a lent string"; }
void text_reset(char **cell) { *cell = NULL; }
void text_store(char **cell, char *text) { *cell = text; }
void text_skip(char **cell) { ++*cell; }
void text_destroy(char **cell) { free(*cell); }
void text_maybe_fill(char **cell) { if (coin()) *cell = text_new(); }

int text_try_fill(char **cell) {
    if (coin()) return -1;
    *cell = text_new();
    return 0;
}

void text_clear(char **cell) {
    free(*cell);
    *cell = NULL;
}

void text_renew(char **cell) {
    char *fresh = text_copy(*cell);
    free(*cell);
    *cell = fresh;
}

void text_maybe_clear(char **cell) { if (coin()) text_clear(cell); }
void text_maybe_renew(char **cell) { if (coin()) text_renew(cell); }

bool text_try_renew(char **cell) {
    if (coin()) return false;
    text_renew(cell);
    return true;
}

void text_put(char **cell, int flags) {
    if (flags & 1) free(*cell);
    *cell = text_new();
}

void text_buffer_init(struct buffer *buffer) {
    buffer->data = text_new();
    buffer->size = 12;
}

size_t text_buffer_length(struct buffer *buffer) { return text_length(buffer->data); }
void text_buffer_destroy(struct buffer *buffer) { free(buffer->data); }

void text_buffer_clear(struct buffer *buffer) {
    free(buffer->data);
    buffer->data = NULL;
}

struct record *text_record_new(void) {
    struct record *record = malloc(sizeof *record);
    record->tag = 0;
    record->name = text_new();
    return record;
}

void text_record_free(struct record *record) {
    free(record->name);
    free(record);
}
