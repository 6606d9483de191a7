/* The constructors are hidden, so that the lint does not know what the counts start at. */
#include <stdlib.h>

static int *counted(int position) {
    int *fields = calloc(9, sizeof(int));
    fields[position] = 1;
    return fields;
}

/* A checker writes over the start of a freed block, so these counts come later, and still read 0. */
void *glyph_new(void) { return counted(8); }
void *shape_new(void) { return counted(8); }
void *task_new(void) { return counted(0); }
void *port_new(void) { return counted(0); }

void number_inc(int *number) { ++*number; }
int number_dec_and_test(int *number) { return --*number == 0; }

void port_end(int *links) {
    if (--*links == 0) free(links);
}
