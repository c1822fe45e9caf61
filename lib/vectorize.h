// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <cstdlib> // For __GLIBC__.

// Compiles a function twice, for recent x86 vector instructions and for any processor.
// The loader picks one. The thread sanitizer cannot start with such code.
#if defined(__x86_64__) && defined(__GLIBC__) && !defined(__clang__) && \
    !defined(__SANITIZE_THREAD__)
#define GPUDSP_VECTORIZE __attribute__((target_clones("fma", "default")))
#else
#define GPUDSP_VECTORIZE
#endif
