// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/attributes.h>

#ifdef gnuradio_gpudsp_EXPORTS
#define GPUDSP_API __GR_ATTR_EXPORT
#else
#define GPUDSP_API __GR_ATTR_IMPORT
#endif
