/* The limits of the language. Those that the BPF program sets are in shared/terms.h. */
#pragma once

#define MAX_LIMIT_RULES 100000
#define MAX_LISTED_PREFIXES 1000000  /* a list counts once for each rule that names it */
#define MAX_WRITTEN_PREFIXES 1000000 /* in the rules themselves */
#define MAX_PORT_RANGES 128          /* after one sport or dport */
#define MAX_DSCP 63
#define MAX_NAME_BYTES 128
#define MAX_LINE_BYTES 16384
#define MAX_FILE_LINES 4000000
#define MAX_FILE_BYTES (128 << 20)
