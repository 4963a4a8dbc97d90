/* The program, built for one group of rules that drop. */
#define BUILT_FEATURES WEIR_PLAIN_FEATURES
#define LIGHT_PATH WEIR_INLINE

#include "entry.h"
