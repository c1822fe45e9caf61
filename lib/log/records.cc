// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "log/log_file.h"
#include "runtime/dicts.h"
#include "runtime/radio_tags.h"

namespace gr::gpudsp {
namespace {

//! By way of its shortest text, so that 0.1f does not become 0.10000000149.
double widen(float value)
{
    return std::isfinite(value) ? record::parse(fmt::format("{}", value)).get<double>()
                                : value;
}

bool is_detection_vector(const std::string& key)
{
    constexpr std::array keys{ "row",  "col",      "power",   "noise",
                               "peak", "row_frac", "col_frac" };
    return std::find(keys.begin(), keys.end(), key) != keys.end();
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
    for (const char* key : { "row", "offset", "id" })
        if (const pmt::pmt_t value = runtime::field(message, key);
            pmt::is_uniform_vector(value))
            return pmt::length(value);
    return 1;
}

record record_of(const pmt::pmt_t& message, std::size_t index)
{
    const std::size_t count = count_records(message);
    const bool holds_a_tag =
        !pmt::is_null(runtime::field(message, "peak")); // cfar_2d's do.
    record result = record::object();
    // A dict has its latest key first.
    for (pmt::pmt_t rest = pmt::reverse(message); pmt::is_pair(rest);
         rest = pmt::cdr(rest)) {
        const pmt::pmt_t value = pmt::cdar(rest);
        if (!pmt::is_symbol(pmt::caar(rest)))
            continue;
        const std::string key = pmt::symbol_to_string(pmt::caar(rest));
        if (pmt::is_uniform_vector(value) &&
            (pmt::length(value) != count || (holds_a_tag && !is_detection_vector(key))))
            continue;
        if (record element = value_of(value, index); !element.is_null())
            result[key] = std::move(element);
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
