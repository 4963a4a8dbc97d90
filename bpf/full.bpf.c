/* The program, built for any policy. */
#define BUILT_FEATURES WEIR_ALL_FEATURES

#include "entry.h"
