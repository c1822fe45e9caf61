// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/records.h"
#include "arguments.h"
#include "runtime/dicts.h"
#include "runtime/radio_time.h"

namespace gr::gpudsp {
namespace {

//! By way of its shortest text, so that 0.1f does not become 0.10000000149.
double widen(float value)
{
    return std::isfinite(value) ? record::parse(fmt::format("{}", value)).get<double>()
                                : value;
}

record value_of(const pmt::pmt_t& value, std::size_t index)
{
    if (pmt::is_f32vector(value))
        return widen(pmt::f32vector_ref(value, index));
    if (pmt::is_f64vector(value))
        return pmt::f64vector_ref(value, index);
    if (pmt::is_s32vector(value))
        return pmt::s32vector_ref(value, index);
    if (pmt::is_u8vector(value))
        return pmt::u8vector_ref(value, index);
    if (pmt::is_uint64(value))
        return pmt::to_uint64(value);
    if (pmt::is_integer(value))
        return pmt::to_long(value);
    if (pmt::is_real(value))
        return pmt::to_double(value);
    if (pmt::is_bool(value))
        return pmt::to_bool(value);
    if (pmt::is_symbol(value))
        return pmt::symbol_to_string(value);
    return {};
}

} // namespace

std::size_t count_records(const pmt::pmt_t& message)
{
    if (pmt::is_null(message) || !runtime::is_proper_dict(message))
        throw std::invalid_argument("it is not a dict");
    std::optional<std::size_t> count;
    for (pmt::pmt_t rest = message; pmt::is_pair(rest); rest = pmt::cdr(rest)) {
        const pmt::pmt_t value = pmt::cdar(rest);
        if (pmt::is_uniform_vector(value) &&
            std::exchange(count, pmt::length(value)).value_or(pmt::length(value)) !=
                pmt::length(value))
            throw std::invalid_argument("its vectors differ in length");
    }
    return count.value_or(1);
}

record record_of(const pmt::pmt_t& message, std::size_t index)
{
    record result = record::object();
    // A dict has its latest key first.
    for (pmt::pmt_t rest = pmt::reverse(message); pmt::is_pair(rest);
         rest = pmt::cdr(rest)) {
        const record value = value_of(pmt::cdar(rest), index);
        if (pmt::is_symbol(pmt::caar(rest)) && !value.is_null())
            result[pmt::symbol_to_string(pmt::caar(rest))] = value;
    }

    const record delay = result.value("time_offset", record(0));
    result.erase("time_offset");
    const auto start = runtime::radio_time::from(runtime::field(message, "rx_time"));
    if (start && delay.is_number() && std::isfinite(delay.get<double>())) {
        const runtime::radio_time time = *start + delay.get<double>();
        result["rx_time"] = { time.whole, time.fraction };
    }
    return result;
}

} // namespace gr::gpudsp
