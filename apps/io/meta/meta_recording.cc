// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/containers.h"
#include <boost/endian/conversion.hpp>
#include <filesystem>

namespace gr::gpudsp::io {
namespace {

constexpr std::uint64_t fixed_bytes = 149; // Of a header, before its extra dictionary.
constexpr double first_date = 1e8; // An earlier rx_time counts from the radio's start.

/*!
 * A number or a boolean in a serialised PMT dictionary, or NaN. \p skip bytes lie between
 * the key and the value. pmt::deserialize would allocate and recurse as far as a damaged
 * header tells it to.
 */
double number_in(std::string_view dictionary, const std::string& key, int skip = 0)
{
    enum type_code { yes = 0, no = 1, symbol = 2, i32 = 3, f64 = 4, u64 = 11, i64 = 13 };
    const auto mark = std::string{ symbol, 0, static_cast<char>(key.size()) } + key;
    const std::size_t at = dictionary.find(mark);
    if (at == std::string_view::npos || at + mark.size() + skip >= dictionary.size())
        return NAN;
    unsigned char value[9] = {};
    dictionary.copy(reinterpret_cast<char*>(value), 9, at + mark.size() + skip);
    using namespace boost::endian;
    switch (value[0]) {
    case yes:
    case no:
        return value[0] == yes;
    case i32:
        return load_big_s32(value + 1);
    case f64:
        return endian_load<double, 8, order::big>(value + 1);
    case u64:
    case i64:
        return static_cast<double>(load_big_s64(value + 1));
    default:
        return NAN;
    }
}

//! A header, which describes the samples up to the next one.
struct segment {
    std::uint64_t header_bytes, bytes, item_bytes;
    sample_format format;
    double rate, seconds, fraction;
    std::optional<double> centre;
    std::uint64_t first_byte = 0; //!< Of the samples.
};

segment read_header(const input_file& file, std::uint64_t position)
{
    const std::string fixed = file.read_at(position, fixed_bytes);
    const auto field = [&](const char* key, double minimum, double limit, int skip = 0) {
        const double value = number_in(fixed, key, skip);
        if (std::isnan(value) || value < minimum || value >= limit)
            file.fail(
                "its File Meta Sink header at byte {} has no valid {}", position, key);
        return value;
    };
    const auto count = [&](const char* key, double minimum, double limit) {
        return static_cast<std::uint64_t>(field(key, minimum, limit));
    };
    const auto type = count("type", 0, 7), start = count("strt", fixed_bytes, 1e9);
    constexpr int widths[] = { 1, 2, 4, 4, 8, 4, 8 }; // By blocks::gr_file_types.
    const std::uint64_t present = std::min(start, file.size().value_or(0) - position);
    const double centre = number_in(file.read_at(position, present), "rx_freq");
    return { start,
             count("bytes", 0, 0x1p53),
             count("size", 1, 0x1p31),
             { type < 5 ? number_kind::signed_integer : number_kind::floating,
               widths[type],
               count("cplx", 0, 2) == 1 },
             field("rx_rate", 0, 1e15),
             field("rx_time", 0, 0x1p33, 5), // Within a tuple.
             field("rx_time", -1, 0x1p33, 14),
             std::isfinite(centre) ? std::optional(centre) : std::nullopt };
}

/*!
 * Whether a tag gave \p next its time. Else the sink has added the segment's length, or,
 * if another tag ended the segment, has left the time as it was.
 */
bool has_own_time(const segment& last, const segment& next)
{
    const double seconds = next.seconds - last.seconds + (next.fraction - last.fraction);
    const std::uint64_t items = last.bytes / last.item_bytes;
    return seconds != 0 &&
           std::abs(seconds * last.rate - static_cast<double>(items)) > 0.5;
}

//! Without tags the sink counts from 0, and scales its times but not its rate.
bool has_relative_rate(const std::vector<segment>& all)
{
    return all.size() > 1 && all[0].seconds + all[0].fraction == 0 &&
           all[1].seconds < first_date && has_own_time(all[0], all[1]) &&
           (all.size() == 2 || has_own_time(all[1], all[2]));
}

void stamp(json& capture, const segment& header, double rate)
{
    const double index = std::round((header.seconds + header.fraction) * rate);
    const std::string datetime = datetime_of(header.seconds, header.fraction, 9);
    if (header.seconds >= first_date && !datetime.empty())
        capture["core:datetime"] = datetime;
    else if (header.seconds < first_date && index > 0 && index < 0x1p62)
        capture["core:global_index"] = static_cast<std::uint64_t>(index);
}

bool has_header(const input_file& file, std::uint64_t position)
{
    return header_kind(file.read_at(position, fixed_bytes)) == "File Meta Sink";
}

//! Those with samples in \p data, which may be \p headers itself.
std::vector<segment> read_segments(const input_file& headers, const input_file& data)
{
    const bool is_inline = &headers == &data;
    const std::uint64_t size = data.size().value_or(0), end = headers.size().value_or(0);
    std::vector<segment> segments;
    for (std::uint64_t position = 0, byte = 0; position < end;) {
        segment next = read_header(headers, position);
        position += next.header_bytes;
        byte = std::min(is_inline ? position : byte, size);
        position += is_inline ? std::min(next.bytes, size - byte) : 0;
        // A sink that was killed has not counted its last samples.
        const bool is_last = position + fixed_bytes > end ||
                             (next.bytes == 0 && !has_header(headers, position));
        const std::uint64_t present = is_last && (next.bytes == 0 || !is_inline)
                                          ? size - byte
                                          : std::min(next.bytes, size - byte);
        if (present != next.bytes)
            data.warn("a header counts {} bytes of samples, but it has {}",
                      next.bytes,
                      present);
        next.bytes = present;
        next.first_byte = byte;
        if (present > 0 || (segments.empty() && is_last))
            segments.push_back(next);
        byte += present;
        if (is_last || byte == size)
            break;
    }
    if (segments.empty())
        data.fail("it holds no samples");
    return segments;
}

} // namespace

recording::uptr open_meta(input_file& data, const recording_hints& hints)
{
    std::error_code absent;
    std::optional<input_file> detached;
    if (!data.size())
        return {};
    if (!has_header(data, 0)) {
        if (!std::filesystem::is_regular_file(data.name() + ".hdr", absent) ||
            !has_header(detached.emplace(data.name() + ".hdr"), 0))
            return {};
    } else if (extension_of(data.name()) == ".hdr") {
        data.fail("it holds only headers; name the samples' file, which lacks the .hdr");
    }

    const auto segments = read_segments(detached ? *detached : data, data);
    const segment& first = segments.front();
    const sample_format format = hints.format.value_or(first.format);
    const std::uint64_t channels = first.item_bytes / format.bytes();
    if (first.item_bytes % format.bytes() != 0 || channels > max_file_channels)
        data.fail("its items of {} bytes are not 1 to {} samples of {}; give "
                  "--format if that type is wrong",
                  first.item_bytes,
                  max_file_channels,
                  format.name());

    if (!hints.rate && has_relative_rate(segments))
        data.fail("its times do not advance at its rate of {}, as when the sink had a "
                  "Relative Rate; give the true one with --rate",
                  first.rate);

    json captures;
    std::vector<stretch> stretches;
    std::uint64_t frame = 0;
    const segment* last = nullptr;
    for (const segment& next : segments) {
        if (next.item_bytes != first.item_bytes)
            data.fail("its item size changes at sample {}", frame);
        if (next.rate != first.rate && !hints.rate)
            data.fail("its rate changes from {} to {} at sample {}; --rate "
                      "reads it all at one rate",
                      first.rate,
                      next.rate,
                      frame);
        json capture{ { "core:sample_start", frame } };
        if (next.centre)
            capture["core:frequency"] = *next.centre;
        const bool is_timed = !last || has_own_time(*last, next);
        if (is_timed)
            stamp(capture, next, hints.rate.value_or(first.rate));
        if (is_timed || next.centre != last->centre)
            captures.push_back(capture);
        stretches.push_back({ next.first_byte, next.bytes });
        frame += next.bytes / next.item_bytes;
        last = &next;
    }

    auto opened = open_raw(std::move(data), format, channels, stretches);
    opened->layout.rate = first.rate == 1 ? 0 : first.rate; // The sink's default.
    opened->origin.metadata["captures"] = std::move(captures);
    if (detached)
        opened->origin.paths.push_back(detached->name());
    return opened;
}

} // namespace gr::gpudsp::io
