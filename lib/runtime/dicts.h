// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Reading and writing the PMT dicts of tags and messages.

#include <pmt/pmt.h>
#include <cmath>
#include <optional>
#include <string>

namespace gr::gpudsp::runtime {

//! PMT's own test passes any pair, on which its other functions then throw.
inline bool is_proper_dict(pmt::pmt_t value)
{
    for (; pmt::is_pair(value); value = pmt::cdr(value))
        if (!pmt::is_pair(pmt::car(value)))
            return false;
    return pmt::is_null(value);
}

//! PMT_NIL if there is no such key, or no dict.
inline pmt::pmt_t field(const pmt::pmt_t& dict, const std::string& key)
{
    const pmt::pmt_t found =
        is_proper_dict(dict) ? pmt::assv(pmt::intern(key), dict) : pmt::PMT_F;
    return pmt::is_pair(found) ? pmt::cdr(found) : pmt::PMT_NIL;
}

inline void set_field(pmt::pmt_t& dict, const std::string& key, const pmt::pmt_t& value)
{
    dict = pmt::dict_add(dict, pmt::intern(key), value);
}

inline void set_real(pmt::pmt_t& dict, const std::string& key, double value)
{
    set_field(dict, key, pmt::from_double(value));
}

//! Copies those of \p keys that \p from has.
inline void copy_fields(pmt::pmt_t& to,
                        const pmt::pmt_t& from,
                        std::initializer_list<const char*> keys)
{
    for (const char* key : keys)
        if (!pmt::is_null(field(from, key)))
            set_field(to, key, field(from, key));
}

template <class T>
pmt::pmt_t to_pmt(const std::vector<T>& values)
{
    if constexpr (std::is_same_v<T, float>)
        return pmt::init_f32vector(values.size(), values);
    else if constexpr (std::is_same_v<T, double>)
        return pmt::init_f64vector(values.size(), values);
    else
        return pmt::init_s32vector(values.size(), values);
}

//! Any finite real number.
inline std::optional<double> number(const pmt::pmt_t& value)
{
    if (pmt::is_uint64(value))
        return static_cast<double>(pmt::to_uint64(value));
    if ((pmt::is_real(value) || pmt::is_integer(value)) &&
        std::isfinite(pmt::to_double(value)))
        return pmt::to_double(value);
    return {};
}

//! Notes in a frame tag or a message which of the stream's samples it is about.
inline void
set_sample_span(pmt::pmt_t& dict, std::uint64_t start, std::uint64_t count, double rate)
{
    pmt::pmt_t span = pmt::make_dict();
    set_field(span, "start", pmt::from_uint64(start));
    set_field(span, "count", pmt::from_uint64(count));
    set_real(span, "rate", rate);
    set_field(dict, "sample_span", span);
}

//! What the positions along the rows or the columns of a frame stand for.
struct axis {
    std::string name, unit;
    double start = 0, step = 1;

    static std::optional<axis> from(const pmt::pmt_t& dict)
    {
        const pmt::pmt_t name = field(dict, "name"), unit = field(dict, "unit");
        const auto start = number(field(dict, "start")),
                   step = number(field(dict, "step"));
        if (!pmt::is_symbol(name) || !start || !step)
            return {};
        return axis{ pmt::symbol_to_string(name),
                     pmt::is_symbol(unit) ? pmt::symbol_to_string(unit) : "",
                     *start,
                     *step };
    }

    pmt::pmt_t to_pmt() const
    {
        pmt::pmt_t dict = pmt::make_dict();
        set_field(dict, "name", pmt::intern(name));
        set_field(dict, "unit", pmt::intern(unit));
        set_real(dict, "start", start);
        set_real(dict, "step", step);
        return dict;
    }

    double at(double position) const { return start + position * step; }
};

} // namespace gr::gpudsp::runtime
