/* A small store, written as real libraries are: with macros, gotos, counts and callbacks. */
#define _GNU_SOURCE
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define KV_API __attribute__((visibility("default")))
#define XFREE(p)                                                                                   \
    do {                                                                                           \
        free(p);                                                                                   \
        (p) = NULL;                                                                                \
    } while (0)
#define NEW(T) ((T *)calloc(1, sizeof(T)))
#define SET_ERR(e, m)                                                                              \
    do {                                                                                           \
        if (e)                                                                                     \
            *(e) = strdup(m);                                                                      \
    } while (0)

enum { KV_OK = 0, KV_EINVAL = -1, KV_ENOMEM = -2 };

typedef struct kv_node {
    struct kv_node *next;
    char *text;
} kv_node;

typedef struct kv_db {
    int refs;
    char tag[4];
    char *name;
    kv_node *rows;
    void *ud;
    void (*ud_free)(void *);
} kv_db;

typedef struct {
    char *data;
    size_t len;
} kv_buf;

typedef struct {
    kv_db *db;
    kv_node *at;
} kv_cur;

kv_node *kv_node_new(const char *s) {
    kv_node *n = NEW(kv_node);
    if (!n)
        abort();
    n->text = strdup(s);
    return n;
}

void kv_list_free(kv_node *n) {
    while (n) {
        kv_node *t = n->next;
        free(n->text);
        free(n);
        n = t;
    }
}

KV_API int kv_open(const char *name, kv_db **out, char **err) {
    kv_db *db = NULL;
    int rc = KV_OK;
    if (!*name) {
        SET_ERR(err, "empty name");
        rc = KV_EINVAL;
        goto done;
    }
    if (!(db = NEW(kv_db))) {
        rc = KV_ENOMEM;
        goto done;
    }
    db->refs = 1;
    db->name = strdup(name);
    *out = db;
done:
    return rc;
}

kv_db *kv_new(const char *name) {
    kv_db *d = NULL;
    if (kv_open(name, &d, NULL) != KV_OK)
        return NULL;
    return d;
}

kv_db *kv_ref(kv_db *d) {
    __atomic_add_fetch(&d->refs, 1, __ATOMIC_SEQ_CST);
    return d;
}

void kv_unref(kv_db *d) {
    assert(!d || strlen(d->tag) == 0);
    if (!d || __atomic_sub_fetch(&d->refs, 1, __ATOMIC_SEQ_CST))
        return;
    if (d->ud_free)
        d->ud_free(d->ud);
    kv_list_free(d->rows);
    XFREE(d->name);
    free(d);
}

void kv_close(kv_db **d) {
    kv_unref(*d);
    *d = NULL;
}

int kv_adopt(kv_db *d, kv_node *n) {
    if (!n->text[0])
        return KV_EINVAL;
    n->next = d->rows;
    d->rows = n;
    return KV_OK;
}

void kv_visit(kv_db *d, void (*cb)(kv_db *, void *), void *ud) { cb(d, ud); }

int kv_commit(kv_db *d) {
    int rc = d->rows ? KV_OK : KV_EINVAL;
    kv_unref(d);
    return rc;
}

void kv_buf_dispose(kv_buf *b) {
    XFREE(b->data);
    b->len = 0;
}

void kv_dump(kv_db *d, kv_buf *b) {
    b->data = strdup(d->name);
    b->len = strlen(d->name);
}

int kv_cat(char **s, const char *t) {
    size_t n = *s ? strlen(*s) : 0;
    char *p = realloc(*s, n + strlen(t) + 1);
    if (!p)
        return KV_ENOMEM;
    strcpy(p + n, t);
    *s = p;
    return KV_OK;
}

const char *kv_strerror(int rc) {
    static const char *const m[] = {"ok", "invalid", "no memory"};
    return m[-rc];
}

void kv_assign(kv_db **dst, kv_db *src) {
    kv_db *old = *dst;
    if (src)
        kv_ref(src);
    *dst = src;
    if (old)
        kv_unref(old);
}

void kv_unref_plain(kv_db *d) {
    if (--d->refs == 0) {
        free(d->name);
        free(d);
    }
}

void kv_close_plain(kv_db **d) {
    kv_unref_plain(*d);
    *d = NULL;
}

kv_cur *kv_cur_new(kv_db *d) {
    kv_cur *c = NEW(kv_cur);
    c->db = d;
    c->at = d->rows;
    return c;
}

kv_db *kv_cur_db(kv_cur *c) { return c->db; }

void kv_cur_free(kv_cur *c) { free(c); }
