/* Stands for GLib's and another library's headers, which the lint does not see. */
static inline void free_at(void *cell) { free(*(void **)cell); }
static inline char *steal_at(char **cell) {
    char *text = *cell;
    *cell = NULL;
    return text;
}
#define g_autofree __attribute__((cleanup(free_at)))
#define g_steal_pointer(cell) steal_at(cell)
#define g_autoptr(Type) g_autofree Type *
#define AUTO_FREE g_autofree
