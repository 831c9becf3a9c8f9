#pragma once

#include "preload/shim/cpu/cpu.h"

/* For both the shim's assembly and C++. Further copies of libgomp run untraced. */
#define RANKSCOPE_MOST_OPENMP_COPIES 16
