/* A C library that the cases link and the lint never sees. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    long id;
    char *name;
    int references;
} kv_store;

kv_store *kv_new(void) {
    kv_store *made = calloc(1, sizeof *made);
    made->name = strdup("store");
    made->references = 1;
    return made;
}

size_t kv_count(const kv_store *store) { return strlen(store->name); }

void kv_dispose(kv_store *store) {
    if (store == NULL)
        return;
    assert(kv_count(store) > 0);
    if (--store->references == 0) {
        free(store->name);
        free(store);
    }
}

void kv_dispose_at(kv_store **store) {
    kv_dispose(*store);
    *store = NULL;
}

int kv_connect(kv_store **out) {
    *out = kv_new();
    return 0;
}

void kv_flush(kv_store *store) { store->id++; }

void kv_hold(kv_store *store) { store->references++; }

kv_store *kv_grow(kv_store *store) {
    kv_dispose(store);
    return kv_new();
}

size_t kv_total(kv_store *const *stores) { return kv_count(stores[0]); }

void kv_describe(char **out) { *out = strdup("a store"); }

typedef struct {
    char *keys;
    size_t count;
} kv_batch;

void kv_batch_add(kv_batch *batch) { batch->keys = realloc(batch->keys, ++batch->count); }

void kv_batch_end(kv_batch *batch) { free(batch->keys); }
void kv_visit(void (*visit)(void *), void *context) { visit(context); }

void kv_render(char **text, size_t *size) { *text = realloc(*text, *size += 8); }

void kv_scrub(void *bytes, size_t size) { memset(bytes, 0, size); }
