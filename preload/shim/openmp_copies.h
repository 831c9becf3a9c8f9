#pragma once

/* For both the shim's assembly and C++. Further copies of libgomp run untraced. */
#define RANKSCOPE_MOST_OPENMP_COPIES 16
#define RANKSCOPE_ENTRANCE_SIZE 32
