#define API
#define BEGIN_TABLE(name) static const int name[] = {
#define END_TABLE };

void slot_store(char **slot, const char *value);

BEGIN_TABLE(widths)
    1, 2, 4
END_TABLE

int name_width(int index) { return widths[index]; }

API void name_reset(char **name) { slot_store(name, "unnamed"); }
