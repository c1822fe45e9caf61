// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "runtime/dicts.h"

namespace gr::gpudsp {

//! Notes in a frame tag or a message which of the stream's samples it is about.
inline void
set_sample_span(pmt::pmt_t& dict, std::uint64_t start, std::uint64_t count, double rate)
{
    pmt::pmt_t span = pmt::make_dict();
    runtime::set_field(span, "start", pmt::from_uint64(start));
    runtime::set_field(span, "count", pmt::from_uint64(count));
    runtime::set_field(span, "rate", pmt::from_double(rate));
    runtime::set_field(dict, "sample_span", span);
}

} // namespace gr::gpudsp
