/* Imports plugin.dll, whose start-up code so runs before any of this program's. */
void work(void);

int main(void) { work(); }
