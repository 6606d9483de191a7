/* A library that frees through the `cleanup` attribute. */
#include <stdlib.h>
#include <string.h>

#include "hidden/automatic.h"

#define _cleanup_(function) __attribute__((__cleanup__(function)))
#define _cleanup_free_ _cleanup_(freep)

static void freep(void *cell) { free(*(void **)cell); }

size_t eat(char *text) {
    __attribute__((cleanup(freep))) char *own = text;
    return strlen(own);
}

size_t eat_by_macro(char *text) {
    _cleanup_free_ char *own = text;
    return strlen(own);
}

size_t eat_on_goto(char *text) {
    {
        char *own [[gnu::cleanup(freep)]] = text;
        goto out;
    }
out:
    return 0;
}

size_t eat_on_break(char *text) {
    for (;;) {
        _cleanup_free_ char *own = text;
        break;
    }
    return 0;
}

/* The early return comes before the variable exists. */
size_t eat_if(char *text, int wanted) {
    if (!wanted) return 0;
    _cleanup_free_ char *own = text;
    return strlen(own);
}

/* Only the copy has the attribute. */
size_t measure(char *text) {
    char *same = text, *copy _cleanup_free_ = strdup(text);
    return strlen(same) + strlen(copy);
}

size_t disarm(char *text) {
    _cleanup_free_ char *own = text;
    size_t length = strlen(own);
    own = NULL;
    return length;
}

size_t eat_by_glib(char *text) {
    g_autofree char *own = text;
    return strlen(own);
}

size_t steal_back(char *text) {
    g_autofree char *own = text;
    return strlen(g_steal_pointer(&own));
}

size_t eat_by_unread_type(char *text) {
    g_autoptr(char) own = text;
    return strlen(own);
}

size_t eat_by_unread_word(char *text) {
    AUTO_FREE char *own = text;
    return strlen(own);
}

size_t eat_by_unread_function(char *text) {
    _cleanup_(free_at) char *own = text;
    return strlen(own);
}
