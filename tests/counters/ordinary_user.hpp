#pragma once

#include <linux/capability.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "tests/support/scenarios.h"

// To perf, a process without capabilities is an ordinary user's. It can still read a build in root's home.
inline void become_ordinary_user() {
    __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
    __user_cap_data_struct none[_LINUX_CAPABILITY_U32S_3] = {};
    REQUIRE(syscall(SYS_capset, &header, none) == 0);
}
