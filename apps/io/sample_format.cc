// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/sample_format.h"
#include "arguments.h"
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/endian/conversion.hpp>
#include <boost/regex.hpp>
#include <filesystem>
#include <map>
#include <type_traits>

namespace gr::gpudsp::io {
namespace {

using namespace boost::endian;

//! Calls \p action with a value of the C++ type that \p format stores.
template <class Action>
auto with_type(const sample_format& format, Action action)
{
    const bool is_signed = format.kind == number_kind::signed_integer;
    if (format.kind == number_kind::floating)
        return format.width == 4 ? action(float{}) : action(double{});
    if (format.width == 1)
        return is_signed ? action(std::int8_t{}) : action(std::uint8_t{});
    if (format.width == 2)
        return is_signed ? action(std::int16_t{}) : action(std::uint16_t{});
    if (format.width == 4)
        return is_signed ? action(std::int32_t{}) : action(std::uint32_t{});
    return is_signed ? action(std::int64_t{}) : action(std::uint64_t{});
}

template <class T>
constexpr double full_scale = std::is_integral_v<T> ? 1ULL << (8 * sizeof(T) - 1) : 1;

template <class T>
constexpr double middle = std::is_unsigned_v<T> ? full_scale<T> : 0;

} // namespace

std::optional<sample_format> sample_format::named(const std::string& name)
{
    static const boost::regex spelling("([cr]?)(f32|f64|[iu](?:8|16|32))(_le|_be)?");
    boost::smatch parts;
    if (!boost::regex_match(name, parts, spelling))
        return {};
    const std::string type = parts[2];
    return sample_format{ static_cast<number_kind>(type[0]),
                          std::stoi(type.substr(1)) / 8,
                          parts[1] == "c",
                          parts[3] == "_be" };
}

sample_format sample_format::of_flag(const std::string& flag, const std::string& name)
{
    const auto format = of_path("samples." + name);
    const auto rule = "be f32, f64, i8, i16, i32, u8, u16 or u32, after a c if complex";
    require(format.has_value(), flag, '"' + name + '"', rule);
    return *format;
}

std::optional<sample_format> sample_format::of_path(const std::string& path)
{
    // The names of GNU Radio, UHD, SoX, rtl_433, PortaPack and Universal Radio Hacker.
    static const std::map<std::string, std::string> aliases{
        { "cfile", "cf32" },     { "fc32", "cf32" },       { "complex", "cf32" },
        { "fc64", "cf64" },      { "cs32", "ci32" },       { "cs16", "ci16" },
        { "sc16", "ci16" },      { "complex32s", "ci16" }, { "complex32u", "cu16" },
        { "cs8", "ci8" },        { "sc8", "ci8" },         { "complex16s", "ci8" },
        { "complex16u", "cu8" }, { "s32", "i32" },         { "s16", "i16" },
        { "s8", "i8" },          { "c16", "ci16" },        { "c8", "ci8" },
        { "sc32", "ci32" },      { "uc8", "cu8" }
    };
    const std::string extension = extension_of(path).erase(0, 1);
    const auto alias = aliases.find(extension);
    return named(alias == aliases.end() ? extension : alias->second);
}

std::string sample_format::name() const
{
    const char letter = static_cast<char>(kind);
    return std::string(is_complex ? "c" : "") + letter + std::to_string(8 * width) +
           (is_big_endian ? "_be" : "");
}

std::string sample_format::sigmf_name() const
{
    return (is_complex ? "" : "r") + name() + (width > 1 && !is_big_endian ? "_le" : "");
}

bool sample_format::is_native() const
{
    return kind == number_kind::floating && width == sizeof(float) &&
           is_big_endian == (order::native == order::big);
}

std::string extension_of(const std::string& path)
{
    return boost::to_lower_copy(std::filesystem::path(path).extension().string(),
                                std::locale::classic());
}

void decode(sample_format format, const char* bytes, std::size_t count, float* values)
{
    with_type(format, [=](auto type) {
        using T = decltype(type);
        using exact = std::conditional_t<(sizeof(T) <= 2), float, double>;
        const exact zero = format.is_scaled ? middle<T> : 0;
        const exact gain = format.is_scaled ? 1 / full_scale<T> : 1;
        const auto* from = reinterpret_cast<const unsigned char*>(bytes);
        for (std::size_t i = 0; i < count; ++i, from += sizeof(T)) {
            const T stored = format.is_big_endian
                                 ? endian_load<T, sizeof(T), order::big>(from)
                                 : endian_load<T, sizeof(T), order::little>(from);
            values[i] = static_cast<float>((static_cast<exact>(stored) - zero) * gain);
        }
    });
}

std::size_t
encode(sample_format format, const float* values, std::size_t count, char* bytes)
{
    return with_type(format, [=](auto type) {
        using T = decltype(type);
        std::size_t clipped = 0;
        auto* to = reinterpret_cast<unsigned char*>(bytes);
        for (std::size_t i = 0; i < count; ++i, to += sizeof(T)) {
            double value = values[i];
            if constexpr (std::is_integral_v<T>)
                value = quantize(values[i], full_scale<T>, clipped) + middle<T>;
            endian_store<T, sizeof(T), order::little>(to, static_cast<T>(value));
        }
        return clipped;
    });
}

} // namespace gr::gpudsp::io
