/* Linked, not linted. */
#include <stdlib.h>

int *vm_open(int *memory) { return memory; }
int vm_gettop(int *vm) { return *vm; }
void vm_settop(int *vm, int top) { *vm = top; }
int vm_depth(int *vm) { return *vm; }
void vm_set_depth(int *vm, int depth) { *vm = depth; }

struct trace { void *table; };
void trace_print(struct trace *trace) { (void)trace; }
void trace_delete(struct trace *trace) { (void)trace; }

int *port_open(void) { return calloc(1, sizeof(int)); }
int port_poll(int *port) { return *port; }
void port_close(int *port) { *port = -1; }
void port_destroy(int *port) { free(port); }
int port_try_close(int *port) { *port = 0; return 0; }
int port_try_free(int *port) { free(port); return 0; }
void port_release_slot(int *port, int slots) { *port += slots; }

void visit(void (*each)(void *), void *context) { each(context); }
