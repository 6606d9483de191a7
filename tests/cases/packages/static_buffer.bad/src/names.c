static char name[16] = "static";

void default_name(char **out) { *out = name; }
void fixed_name(char **out) { *out = "literal"; }
