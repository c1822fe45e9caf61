// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>

namespace gr::gpudsp::io {

//! By the letter that SigMF and NumPy give it.
enum class number_kind { floating = 'f', signed_integer = 'i', unsigned_integer = 'u' };

//! How a file stores one sample.
struct sample_format {
    number_kind kind = number_kind::floating;
    int width = 4; //!< Bytes of one number: 1, 2, 4 or 8.
    bool is_complex = false;
    bool is_big_endian = false;
    //! An integer's full scale is 1, and an unsigned type's middle 0. Else as stored.
    bool is_scaled = true;

    //! From "f32", "ci16", "cu8" and so on, or SigMF's "rf32_le" or "ci16_be".
    static std::optional<sample_format> named(const std::string& name);
    //! Likewise, or as an extension spells it. A refusal names \p flag.
    static sample_format of_flag(const std::string& flag, const std::string& name);
    //! From an extension such as ".cf32", ".cfile" or ".cs16".
    static std::optional<sample_format> of_path(const std::string& path);

    //! As `--format` spells it.
    std::string name() const;
    std::string sigmf_name() const;

    std::size_t bytes() const { return width * (is_complex ? 2UL : 1UL); }
    //! Whether the bytes are floats as they lie in memory.
    bool is_native() const;
};

//! In lower case, with its dot; empty if there is none.
std::string extension_of(const std::string& path);

//! Converts \p count numbers, of which a complex sample has two.
void decode(sample_format format, const char* bytes, std::size_t count, float* values);

//! The nearest integer to \p value, where \p scale stands for 1. A NaN is clipped to 0.
inline double quantize(float value, double scale, std::size_t& clipped)
{
    const double maximum = std::min(scale - 1, scale * (1 - 0x1p-52));
    const double wanted = std::rint(value * scale);
    const double held = std::isnan(wanted) ? 0 : std::clamp(wanted, -scale, maximum);
    clipped += held != wanted;
    return held;
}

//! The reverse of decode(), for little-endian formats. Returns how many it clipped.
std::size_t
encode(sample_format format, const float* values, std::size_t count, char* bytes);

} // namespace gr::gpudsp::io
