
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
#ifdef TRACKED
    tracker_end_run();
#endif
    next = shared_count = 0;
    for (; recorded > 0; recorded--) {
        if (++choices[recorded - 1].taken < choices[recorded - 1].options) return true;
    }
    return running = false;
}
