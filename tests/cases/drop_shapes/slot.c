/* A library whose results are enumerators, and whose counts are atomic. */
#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum slot_code { SLOT_KEPT, SLOT_EMPTY = -3, SLOT_GONE };

/* Frees the text if it is empty, and says so. */
enum slot_code slot_check(char **text) {
    if (**text != '\0')
        return SLOT_KEPT;
    free(*text);
    *text = NULL;
    return SLOT_GONE;
}

typedef struct {
    long id;
    char name[8];
    int holders;
} ticket;

ticket *ticket_new(void) {
    ticket *made = calloc(1, sizeof *made);
    made->holders = 1;
    return made;
}

void ticket_hold(ticket *t) { __atomic_add_fetch(&t->holders, 1, __ATOMIC_SEQ_CST); }

void ticket_let_go(ticket *t) {
    assert(strlen(t->name) == 0);
    if (__atomic_fetch_sub(&t->holders, 1, __ATOMIC_SEQ_CST) == 1)
        free(t);
}
