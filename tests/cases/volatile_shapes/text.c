/* The C side of the cases in this folder. Only the bodies say who owns what. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void release(char *text) { free(text); }

static void store(char **out, const char *value) { *out = strdup(value); }

char *text_new(const char *value) { return strdup(value); }

void text_free(char *text) { release(text); }

void text_fill(char **out) { store(out, "filled"); }

void text_copy(char **text) { store(text, *text); }

void text_clear(char **text) {
    release(*text);
    *text = NULL;
}

void text_reset(char **text) {
    text_clear(text);
    text_fill(text);
}

void text_append(char **text, const char *more) {
    size_t length = strlen(*text);
    char *longer = realloc(*text, length + strlen(more) + 1);
    if (longer == NULL)
        abort();
    strcpy(longer + length, more);
    *text = longer;
}

void text_ensure(char **text) {
    if (!*text)
        text_fill(text);
}

void text_trim(char **text) {
    char *cursor = *text;
    while (*cursor == ' ')
        cursor++;
    *text = cursor;
}

size_t text_length(char **text) { return strlen(text[0]); }

int text_lookup(const char *key, char **out) {
    if (strcmp(key, "known") != 0)
        return -1;
    *out = strdup("value");
    return 0;
}

int text_check(const char *text, char **error) {
    if (*text == '\0')
        goto empty;
    return 1;
empty:
    if (error != NULL)
        *error = strdup("empty");
    return 0;
}

void text_load(char **text, int append) {
    if (append)
        text_append(text, "more");
    else
        text_fill(text);
}

void text_drop_if_empty(char **text) {
    if (**text == '\0')
        text_clear(text);
}

void text_send(char *text) {
    puts(text);
    release(text);
}

void text_swap(char **first, char **second) {
    char *held = *first;
    *first = *second;
    *second = held;
}

void text_derive(char **from, char **to) { *to = strdup(*from); }

char *text_tail(char *text) { return text + 1; }

char *text_version(void) { return "1.0"; }
