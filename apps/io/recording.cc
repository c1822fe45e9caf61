// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/containers.h"
#include <boost/algorithm/string/join.hpp>
#include <spdlog/fmt/chrono.h>

namespace gr::gpudsp::io {
namespace {

//! \p named loses its type unless that is used.
recording::uptr
open_other(input_file file, const recording_hints& hints, name_facts& named)
{
    const auto by_extension = sample_format::of_path(file.name());
    auto opened = open_meta(file, hints);
    if (opened || hints.format || (hints.channels > 0 && by_extension))
        named.format.reset();
    if (opened)
        return opened;
    refuse_foreign(file.name(), file.size() ? file.read_at(0, 8) : "");
    const auto format = hints.format   ? hints.format
                        : named.format ? named.format
                                       : by_extension;
    if (!format)
        throw std::invalid_argument(file.name() +
                                    " does not say what its samples are; give --format");
    return open_raw(std::move(file), *format, std::max(hints.channels, 1), {});
}

//! Flags come first, then the file's header, then its name.
void complete(recording& opened, const recording_hints& hints, const name_facts& named)
{
    std::vector<std::string> taken;
    stream_layout& layout = opened.layout;
    json &captures = opened.origin.metadata["captures"], &first = captures[0];
    const bool is_tuned = first.contains("core:frequency");
    if (named.format)
        taken.push_back("type " + named.format->name());
    if (named.rate && !hints.rate && layout.rate == 0) {
        layout.rate = *named.rate;
        taken.push_back(fmt::format("rate {} S/s", layout.rate));
    }
    // A sound file that is tuned holds I and Q.
    if (opened.origin.sound_format != 0 && layout.channels == 2 && hints.channels == 0 &&
        (is_tuned || named.centre))
        layout = { 1, true, layout.rate, layout.frames };
    // Whoever overrides the name's rate is describing the file by hand.
    if (named.centre && !hints.centre && !is_tuned && !(named.rate && hints.rate)) {
        first["core:frequency"] = *named.centre;
        taken.push_back(fmt::format("centre {} MHz", *named.centre / 1e6));
    }
    if (!named.datetime.empty() && !first.contains("core:datetime") &&
        captures.size() == 1) {
        first["core:datetime"] = named.datetime;
        taken.push_back("time " + named.datetime);
    }
    if (!taken.empty())
        hints.note(opened.origin.paths.back() +
                   ": taken from its name: " + boost::join(taken, ", "));
}

} // namespace

std::string datetime_of(double seconds, double fraction, int digits)
{
    const double scale = std::pow(10, digits), ticks = std::round(fraction * scale);
    const double carry = std::floor(ticks / scale);
    if (seconds + carry <= 0 || seconds + carry >= 0x1p33)
        return {};
    return fmt::format(
        "{:%Y-%m-%dT%H:%M:%S}{}Z",
        fmt::gmtime(static_cast<std::time_t>(seconds + carry)),
        digits > 0 ? fmt::format(".{:0{}.0f}", ticks - carry * scale, digits) : "");
}

std::string datetime_of(const std::array<int, 6>& utc, double fraction, int digits)
{
    const auto [year, month, day, hour, minute, second] = utc;
    std::tm date{ 0, minute, hour, day, month - 1, year - 1900, 0, 0, 0, 0, nullptr };
    const std::time_t seconds = timegm(&date) + second;
    // timegm carries whatever is out of range into the next field.
    if (date.tm_mon != month - 1 || date.tm_mday != day || minute > 59 || second > 60)
        return {};
    return datetime_of(static_cast<double>(seconds), fraction, digits);
}

container container_of(const std::string& path)
{
    const std::string extension = extension_of(path);
    if (extension == ".npy")
        return container::npy;
    if (extension.rfind(".sigmf", 0) == 0)
        return container::sigmf;
    return sound_format_of(path) != 0 ? container::sound : container::raw;
}

recording::uptr open_recording(const std::string& path,
                               const recording_hints& hints,
                               const warning_sink& warn)
{
    const container kind = is_sigmf_archive(path) ? container::sigmf : container_of(path);
    if (kind != container::raw && hints.format)
        throw std::invalid_argument("--format is for raw samples, but " + path +
                                    " states its own");

    const bool name_may_tell = kind == container::raw || kind == container::sound;
    name_facts named = hints.note && name_may_tell ? name_facts::of(path) : name_facts();
    if (kind != container::raw)
        named.format.reset();
    auto opened = kind == container::npy     ? open_npy(input_file(path, warn))
                  : kind == container::sigmf ? open_sigmf(path, warn)
                  : kind == container::sound
                      ? open_sound(input_file(path, warn))
                      : open_other(input_file(path, warn), hints, named);
    opened->origin.paths.push_back(path);
    complete(*opened, hints, named);
    if (hints.centre)
        retune(opened->origin.metadata, *hints.centre);
    opened->layout.rate = hints.rate.value_or(opened->layout.rate);
    const int channels = opened->layout.channels;
    if (hints.channels != 0 && hints.channels != channels)
        refuse("--channels",
               hints.channels,
               fmt::format("be {}, as {} states", channels, path));
    return opened;
}

} // namespace gr::gpudsp::io
