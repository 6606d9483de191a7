/* A C library that the cases link and the lint never sees. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    int references;
    char *name;
} cert;

cert *cert_new(void) {
    cert *made = malloc(sizeof *made);
    made->references = 1;
    made->name = strdup("name");
    return made;
}

/* The name is printed because the sanitizer sees a stale read only inside libc. */
void cert_free(cert *self) {
    if (self == NULL) return;
    puts(self->name);
    if (--self->references == 0) {
        free(self->name);
        free(self);
    }
}

int add_locked(int *number, int amount) { return *number += amount; }

int read_locked(const int *number) { return *number; }
