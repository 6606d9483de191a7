/* The constructors are hidden, so that the lint does not know what the counts start at. */
#include <stdlib.h>

static int *counted(int position) {
    int *fields = calloc(2, sizeof(int));
    fields[position] = 1;
    return fields;
}

void *glyph_new(void) { return counted(0); }
void *shape_new(void) { return counted(1); }
void *task_new(void) { return counted(0); }
void *port_new(void) { return counted(0); }

void number_inc(int *number) { ++*number; }
int number_dec_and_test(int *number) { return --*number == 0; }

void port_end(int *links) {
    if (--*links == 0) free(links);
}
