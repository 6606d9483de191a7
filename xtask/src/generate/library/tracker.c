/* The judge: an allocator that records each misuse and carries on. It comes first in the
   translation unit, so that the library's calls reach it. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The order is that of `Fault` in judge.rs. */
enum { LEAK = 1, INVALID_FREE = 2, DOUBLE_FREE = 4, USE_AFTER_FREE = 8 };
enum { BLOCK = 64, BLOCKS = 65536 };

/* No block is given out twice in one run, so a stale pointer is always recognised. */
static _Alignas(16) char arena[BLOCKS][BLOCK];
static bool live[BLOCKS];
static size_t used;
static unsigned faults, runs;

static size_t block_of(const void *pointer) { return ((size_t)pointer - (size_t)arena) / BLOCK; }

static void touch(const void *pointer) {
    size_t block = block_of(pointer);
    if (block < used && !live[block]) faults |= USE_AFTER_FREE;
}

void *tracked_malloc(size_t size) {
    if (size > BLOCK || used == BLOCKS) abort();
    live[used] = true;
    return memset(arena[used++], 0, BLOCK);
}

void tracked_free(void *pointer) {
    if (!pointer) return;
    size_t block = block_of(pointer);
    if (block >= used || pointer != arena[block]) faults |= INVALID_FREE;
    else if (!live[block]) faults |= DOUBLE_FREE;
    else live[block] = false;
}

size_t tracked_strlen(const char *text) {
    touch(text);
    return strlen(text);
}

char *tracked_strdup(const char *text) {
    return strcpy(tracked_malloc(tracked_strlen(text) + 1), text);
}

void *tracked_realloc(void *text, size_t size) {
    char *moved = tracked_malloc(size);
    if (text) strcpy(moved, text);
    tracked_free(text);
    return moved;
}

static void tracker_end_run(void) {
    for (; used > 0; used--) {
        if (live[used - 1]) faults |= LEAK;
    }
    runs++;
}

/* Each of these reports on the runs since it was last called. */
unsigned tracker_faults(void) { unsigned seen = faults; faults = 0; return seen; }
unsigned tracker_runs(void) { unsigned seen = runs; runs = 0; return seen; }

#define TRACKED
#define malloc tracked_malloc
#define free tracked_free
#define realloc tracked_realloc
#define strdup tracked_strdup
#define strlen tracked_strlen
