/* Failures travel outwards as one line of text; only main() prints them. */
#pragma once

/* Doubles as the exit status. */
enum status {
	STATUS_DONE = 0,
	STATUS_REFUSED = 1, /* the system refused, or nothing is attached */
	STATUS_BAD_INPUT = 2,
};

struct error {
	enum status status;
	char text[1024]; /* may hold users' bytes: escape it when printing */
};

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

void error_set(struct error *error, enum status status, const char *format, ...) PRINTF_LIKE(3);
/* Puts "CONTEXT: " before the text. */
void error_locate(struct error *error, const char *format, ...) PRINTF_LIKE(2);

/* Each evaluates to -1, which is what every function that takes a struct error fails with. */
#define bad_input(error, ...) (error_set(error, STATUS_BAD_INPUT, __VA_ARGS__), -1)
#define refused(error, ...) (error_set(error, STATUS_REFUSED, __VA_ARGS__), -1)
#define failed_in(error, ...) (error_locate(error, __VA_ARGS__), -1)
#define out_of_memory(error) refused(error, "out of memory")
