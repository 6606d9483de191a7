#include <stdlib.h>

struct parser {
    char *input;
    size_t position;
};

void parser_initialize(struct parser *parser) { *parser = (struct parser){malloc(16), 0}; }
void parser_advance(struct parser *parser) { parser->position++; }
void parser_delete(struct parser *parser) { free(parser->input); }
void parser_free(void *block) { free(block); }
