/* The program, built for one group of rules that drop. */
#define BUILT_FEATURES WEIR_PLAIN_FEATURES

#include "entry.h"
