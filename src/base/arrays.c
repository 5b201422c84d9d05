#define STB_DS_IMPLEMENTATION
#include "base/arrays.h"
