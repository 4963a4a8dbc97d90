/*
 * JSON written as it is produced, so that a long report needs no tree in memory. A document is
 * one line. `key` is a plain literal, or NULL in an array and for the document itself.
 */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

#define JSON_MAX_DEPTH 8

/* Starts as {.out = FILE}. */
struct json {
	FILE *out;
	char closers[JSON_MAX_DEPTH];
	unsigned int depth;
	bool needs_comma;
	bool has_document;  /* one has been finished */
	bool out_of_memory; /* a string was written as null for want of it */
};

void json_begin_object(struct json *json, const char *key);
void json_begin_array(struct json *json, const char *key);
/* Ends the innermost object or array. */
void json_end(struct json *json);

/* Takes any bytes: what is not UTF-8 becomes U+FFFD. NULL is null. */
void json_string(struct json *json, const char *key, const char *text);
void json_integer(struct json *json, const char *key, uint64_t value);
/* To three decimal places. */
void json_number(struct json *json, const char *key, double value);
void json_boolean(struct json *json, const char *key, bool value);

/* For a string that is written many times: its JSON form, which the caller frees, or NULL. */
char *json_quote(const char *text);
/* Writes what json_quote() returned. */
void json_quoted(struct json *json, const char *key, const char *quoted);
