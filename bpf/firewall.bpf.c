/* The program, built for any number of rules that allow, block and drop. */
#define BUILT_FEATURES WEIR_FIREWALL_FEATURES

#include "entry.h"
