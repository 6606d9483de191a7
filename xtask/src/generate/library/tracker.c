/* The judge: an allocator that records each misuse and carries on. It comes first in the
   translation unit, so that the library's calls reach it. */
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

/* The order is that of `Fault` in judge.rs. */
enum { LEAK = 1, INVALID_FREE = 2, DOUBLE_FREE = 4, USE_AFTER_FREE = 8, WRONG_FREE = 16 };
enum { BLOCK = 64, BLOCKS = 65536 };

/* A block must be released by the family that made it. Rust's must also be released with its size. */
enum family { MALLOC, HANDLE, RUST };

/* What a local of the templates writes over its text as it dies. `DEAD` in library.rs is the same. */
enum { DEAD = 127 };

/* No block is given out twice in one run, so a stale pointer is always recognised. */
static _Alignas(16) char arena[BLOCKS][BLOCK];
static bool live[BLOCKS];
static struct { enum family family; size_t size; } made[BLOCKS];
static size_t used;
static unsigned faults, runs;

static size_t block_of(const void *pointer) { return ((size_t)pointer - (size_t)arena) / BLOCK; }

static void touch(const void *pointer) {
    size_t block = block_of(pointer);
    if (block < used && !live[block]) faults |= USE_AFTER_FREE;
}

static void *make(enum family family, size_t size) {
    if (size > BLOCK || used == BLOCKS) abort();
    live[used] = true;
    made[used].family = family;
    made[used].size = size;
    return memset(arena[used++], 0, BLOCK);
}

static void release(void *pointer, enum family family, size_t size) {
    if (!pointer) return;
    size_t block = block_of(pointer);
    if (block >= used || pointer != arena[block]) faults |= INVALID_FREE;
    else if (!live[block]) faults |= DOUBLE_FREE;
    else {
        if (made[block].family != family || (family == RUST && made[block].size != size)) faults |= WRONG_FREE;
        live[block] = false;
    }
}

void *tracked_malloc(size_t size) { return make(MALLOC, size); }
void tracked_free(void *pointer) { release(pointer, MALLOC, 0); }
void *tracked_rust_alloc(size_t size) { return make(RUST, size); }

/* Says whether the block is in the arena. */
bool tracked_rust_dealloc(void *pointer, size_t size) {
    if (block_of(pointer) >= BLOCKS) return false;
    release(pointer, RUST, size);
    return true;
}

size_t tracked_strlen(const char *text) {
    touch(text);
    if (*text == DEAD) faults |= USE_AFTER_FREE;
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
#define handle_new() make(HANDLE, 1)
#define handle_free(handle) release(handle, HANDLE, 0)
#define malloc tracked_malloc
#define free tracked_free
#define realloc tracked_realloc
#define strdup tracked_strdup
#define strlen tracked_strlen
