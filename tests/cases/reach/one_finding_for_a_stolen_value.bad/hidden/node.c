#include <stdlib.h>

struct node { char name[16]; int count; struct node *child; };

struct node *node_new(void) { return calloc(1, sizeof(struct node)); }
struct node *node_ref(struct node *node) { node->count++; return node; }
struct node *node_child(struct node *node) { return node->child; }
void node_adopt(struct node *node, struct node *child) { node->child = child; }

void node_unref(struct node *node) {
    if (node->count-- > 0)
        return;
    if (node->child)
        node_unref(node->child);
    free(node);
}
