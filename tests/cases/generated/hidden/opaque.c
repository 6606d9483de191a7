
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

bool coin(void);

struct buffer { char *data; size_t size; };
struct record { int tag; char *name; };

char *ext_new(void) { return strdup("a new string"); }
char *ext_name(void) { return "a lent string"; }
char *ext_copy(const char *text) { return strdup(text ? text : "a copy of null"); }
char *ext_same(char *text) { return text; }
char *ext_rest(char *text) { return text + 1; }
size_t ext_length(const char *text) { return text ? strlen(text) : 0; }
size_t ext_measure(char **cell) { return ext_length(*cell); }

char *ext_grow(char *text) {
    char *grown = realloc(text, 32);
    strcpy(grown, "a longer string");
    return grown;
}

void ext_free(char *text) { free(text); }
void ext_finish(char *text, int mode) { if (mode == 1) free(text); }
void ext_discard(char *text, int force) { if (force != 0) free(text); }

int ext_try_check(char *text) {
    if (coin()) return 3;
    free(text);
    return -1;
}

int ext_try_send(char *text) {
    if (coin()) return 0;
    free(text);
    return 1;
}

void ext_fill(char **cell) { *cell = ext_new(); }
void ext_dup(char **cell) { *cell = ext_copy(*cell); }
void ext_lend(char **cell) { *cell = "a lent string"; }
void ext_reset(char **cell) { *cell = NULL; }
void ext_store(char **cell, char *text) { *cell = text; }
void ext_skip(char **cell) { ++*cell; }
void ext_destroy(char **cell) { free(*cell); }
void ext_maybe_fill(char **cell) { if (coin()) *cell = ext_new(); }

int ext_try_fill(char **cell) {
    if (coin()) return -1;
    *cell = ext_new();
    return 0;
}

void ext_clear(char **cell) {
    free(*cell);
    *cell = NULL;
}

void ext_renew(char **cell) {
    char *fresh = ext_copy(*cell);
    free(*cell);
    *cell = fresh;
}

void ext_maybe_clear(char **cell) { if (coin()) ext_clear(cell); }
void ext_maybe_renew(char **cell) { if (coin()) ext_renew(cell); }

bool ext_try_renew(char **cell) {
    if (coin()) return false;
    ext_renew(cell);
    return true;
}

void ext_put(char **cell, int flags) {
    if (flags & 1) free(*cell);
    *cell = ext_new();
}

void ext_buffer_init(struct buffer *buffer) {
    buffer->data = ext_new();
    buffer->size = 12;
}

size_t ext_buffer_length(struct buffer *buffer) { return ext_length(buffer->data); }
void ext_buffer_destroy(struct buffer *buffer) { free(buffer->data); }

void ext_buffer_clear(struct buffer *buffer) {
    free(buffer->data);
    buffer->data = NULL;
}

struct record *ext_record_new(void) {
    struct record *record = malloc(sizeof *record);
    record->tag = 0;
    record->name = ext_new();
    return record;
}

void ext_record_free(struct record *record) {
    free(record->name);
    free(record);
}

/* The functions that the lint knows only by contract, and that have no twin. */

enum { ROOM = 256 };

/* One element for each reference beyond the first. */
static char *shared[ROOM];
static int shared_count;

char *ext_retain(char *text) {
    if (text) shared[shared_count++] = text;
    return text;
}

void ext_release(char *text) {
    for (int i = 0; i < shared_count; i++) {
        if (shared[i] == text) {
            shared[i] = shared[--shared_count];
            shared[shared_count] = NULL;
            return;
        }
    }
    free(text);
}

static char *kept[ROOM];
static int kept_count;

void ext_keep(char *text) { kept[kept_count++] = text; }

int ext_try_keep(char *text) {
    if (coin()) return 1;
    ext_keep(text);
    return 0;
}

/* Every input is a choice. A run repeats the choices of the one before it, but for the last that
   has an option left, so the runs cover every combination. */
static struct { int taken, options; } choices[ROOM];
static int recorded, next;
static bool running;

static int choose(int options) {
    if (next == recorded) {
        if (recorded == ROOM) abort();
        choices[recorded].taken = 0;
        choices[recorded++].options = options;
    }
    return choices[next++].taken;
}

bool coin(void) { return choose(2); }
int rounds(void) { return choose(3); }

bool next_run(void) {
    if (!running) return running = true;
    while (kept_count > 0) {
        free(kept[--kept_count]);
        kept[kept_count] = NULL;
    }
#ifdef TRACKED
    tracker_end_run();
#endif
    next = shared_count = 0;
    for (; recorded > 0; recorded--) {
        if (++choices[recorded - 1].taken < choices[recorded - 1].options) return true;
    }
    return running = false;
}
