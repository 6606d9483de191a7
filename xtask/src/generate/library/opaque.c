
/* The functions that the lint knows only by contract, and that have no twin. */

enum { ROOM = 4096 };

/* One element for each reference beyond the first. */
static char *shared[ROOM];
static int shared_count;

char *ext_retain(char *text) {
    if (text) shared[shared_count++] = text;
    return text;
}

void ext_release(char *text) {
    for (int i = 0; i < shared_count; i++) {
        if (shared[i] == text) {
            shared[i] = shared[--shared_count];
            shared[shared_count] = NULL;
            return;
        }
    }
    free(text);
}

static char *kept[ROOM];
static int kept_count;

void ext_keep(char *text) { kept[kept_count++] = text; }

int ext_try_keep(char *text) {
    if (coin()) return 1;
    ext_keep(text);
    return 0;
}

/* Without the tracker, a handle starts inside its block, so that a memory checker sees a wrong `free`. */
#ifndef TRACKED
#define handle_new() ((char *)calloc(1, 32) + 16)
#define handle_free(handle) free((handle) - 16)
#endif

char *ext_open(void) { return handle_new(); }
void ext_close(char *handle) { handle_free(handle); }

void *ext_reader_new(const char *text) {
    const char **reader = malloc(sizeof *reader);
    *reader = text;
    return reader;
}

size_t ext_reader_length(void *reader) { return ext_length(*(const char **)reader); }
void ext_reader_free(void *reader) { free(reader); }

typedef void callback(void *data);

/* Each is destroyed when the run ends. */
static struct { callback *call, *destroy; void *data; } listeners[ROOM];
static int listener_count;

void ext_listen(callback *call, void *data, callback *destroy) {
    listeners[listener_count].call = call;
    listeners[listener_count].destroy = destroy;
    listeners[listener_count++].data = data;
}

void ext_attach(void *data, callback *destroy) { ext_listen(NULL, data, destroy); }

/* Calls the newest listener. */
void ext_notify(void) {
    int last = listener_count - 1;
    if (last >= 0 && listeners[last].call) listeners[last].call(listeners[last].data);
}

/* Every input is a choice. A run repeats the choices of the one before it, but for the last that
   has an option left, so the runs cover every combination. */
static struct { int taken, options; } choices[ROOM];
static int recorded, next;
static bool running;

static int choose(int options) {
    if (next == recorded) {
        if (recorded == ROOM) abort();
        choices[recorded].taken = 0;
        choices[recorded++].options = options;
    }
    return choices[next++].taken;
}

bool coin(void) { return choose(2); }
int rounds(void) { return choose(3); }

bool next_run(void) {
    if (!running) return running = true;
    while (kept_count > 0) {
        free(kept[--kept_count]);
        kept[kept_count] = NULL;
    }
    while (listener_count > 0) {
        listener_count--;
        if (listeners[listener_count].destroy) listeners[listener_count].destroy(listeners[listener_count].data);
        listeners[listener_count].data = NULL;
    }
#ifdef TRACKED
    tracker_end_run();
#endif
    next = shared_count = 0;
    for (; recorded > 0; recorded--) {
        if (++choices[recorded - 1].taken < choices[recorded - 1].options) return true;
    }
    return running = false;
}
