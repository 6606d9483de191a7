/* Tagged allocations that report, on standard output, what happens to them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CAPACITY = 256 };
/* Static, so that a dangling pointer into the heap can never be mistaken for one of them. */
static struct { char block[8]; int freed; } made[CAPACITY];
static int count;

static int index_of(const void *pointer) {
    for (int i = 0; i < count; i++)
        if (made[i].block == pointer) return i;
    return -1;
}

static void say(const char *event, const void *pointer) {
    int i = index_of(pointer);
    if (!pointer) printf("%s null\n", event);
    else if (i < 0) printf("%s foreign\n", event);
    else printf("%s #%d%s\n", event, i + 1, made[i].freed ? " (already freed)" : "");
    fflush(stdout);
}

static void retire(const char *event, void *pointer) {
    say(event, pointer);
    int i = index_of(pointer);
    if (i >= 0) made[i].freed = 1;
}

char *probe_new(void) {
    if (count == CAPACITY) abort();
    char *block = strcpy(made[count++].block, "text");
    say("new", block);
    return block;
}

/* Four null words of C's own memory. */
void **probe_cells(void) {
    static void *cells[CAPACITY][4];
    static int used;
    if (used == CAPACITY) abort();
    return cells[used++];
}

void probe_free(void *pointer) { retire("free", pointer); }
void probe_other_free(void *pointer) { retire("other-free", pointer); }
void probe_use(const char *pointer) { say("use", pointer); }
void probe_peek(char *const *cell) { probe_use(*cell); }
void probe_out(char **cell) { *cell = probe_new(); }
void probe_dup(char **cell) { probe_use(*cell); *cell = probe_new(); }
void probe_renew(char **cell) { probe_free(*cell); *cell = probe_new(); }
void probe_clear(char **cell) { probe_free(*cell); *cell = NULL; }
void probe_advance(char **cell) { ++*cell; }
void probe_mark(void) { puts("--"); fflush(stdout); }
