// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/recording.h"
#include <boost/algorithm/string/replace.hpp>
#include <boost/lexical_cast.hpp>
#include <boost/regex.hpp>
#include <filesystem>

namespace gr::gpudsp::io {
namespace {

//! # stands for a number, and ~ for a word's edge.
boost::regex expand(std::string text)
{
    boost::replace_all(text, "#", R"(\d+(?:\.\d+)?)");
    boost::replace_all(text, "~(", "(?:^|[-_ ])(");
    boost::replace_all(text, "~", "(?![a-zA-Z0-9])");
    return boost::regex(text, boost::regex::no_mod_m);
}

struct name_pattern {
    const char* expression;
    int centre, rate;      //!< Which groups hold them; 0 for none.
    const char* type = ""; //!< "c" if the extension names the type of I and Q.
    bool is_utc = false;   //!< Even with no Z after the time.
};

constexpr name_pattern patterns[] = {
    { R"(gqrx_\d{8}_\d{6}_(\d+)_(\d+)_fc~)", 1, 2, "cf32", true },
    { R"(sigdigger_(?:\d{8}_\d{6}Z_)?(\d+)_(\d+)_float32_iq~)", 2, 1, "cf32" },
    { R"(\d{4}-\d\d-\d\d_\d\d-\d\d-\d\d_(\d+)SPS_(\d+)Hz~)", 2, 1, "c", true }, // SatDump
    // Universal Radio Hacker writes 433_92MHz.
    { R"(-(\d+(?:[_,]\d+)?[KMG]?)Hz-(\d+(?:[._,]\d+)?[KMG]?)Sps~)", 1, 2 },
    { R"(~(#M)_(#k)\.data$)", 1, 2, "cu8" }, // rtl_433
    { R"(~(#M)(?:Hz)?_(#k)(?:sps)?~)", 1, 2 },
    { R"(~(#k)_(#M)~)", 2, 1 },
    { R"(~(#[kKMG]?)Hz[-_ ](#[kKMG]?)(?:[sS]ps|SPS)~)", 1, 2 },
    { R"(~(#[kKMG]?)(?:[sS]ps|SPS)[-_ ](#[kKMG]?)Hz~)", 2, 1 },
    { R"(~(#[kKMG]?)(?:[sS]ps|SPS)~)", 0, 1 },
    { R"(~(#[kM]?)Hz_(?:IQ|RF)~)", 1, 0 }, // SDR#, HDSDR
    // SDRuno, SDRconnect, SDR++
    { R"((?:SDRuno_\d{8}_\d{6}Z|_IQ_\d{8}_\d{6}|baseband)_(#k?)H[zZ]~)", 1, 0 },
};

std::optional<double> hertz_of(const std::string& text)
{
    const double hertz = hertz_in(boost::regex_replace(text, boost::regex("[_,]"), "."));
    return hertz > 0 ? std::optional(hertz) : std::nullopt;
}

std::string datetime_in(const std::string& name, bool is_utc)
{
    static const boost::regex stamp(
        R"((\d{4})-?(\d\d)-?(\d\d)_(\d\d)-?(\d\d)-?(\d\d)(Z?))");
    boost::smatch found;
    if (!boost::regex_search(name, found, stamp) || !(is_utc || found[7] == "Z"))
        return {};
    std::array<int, 6> utc{};
    for (std::size_t i = 0; i < utc.size(); ++i)
        utc[i] = std::stoi(found[i + 1]);
    return datetime_of(utc, 0, 0);
}

} // namespace

double hertz_in(const std::string& text)
{
    boost::smatch parts;
    long double number = 0; // So that 433.92M is a whole number of hertz.
    if (!boost::regex_match(text, parts, boost::regex("(.*?)([kKMG]?)(?i:Hz)?")) ||
        !boost::conversion::try_lexical_convert(parts.str(1), number))
        return NAN;
    const std::string prefix = parts[2];
    const double unit = prefix == "G"    ? 1e9
                        : prefix == "M"  ? 1e6
                        : prefix.empty() ? 1
                                         : 1e3;
    return static_cast<double>(number * unit);
}

name_facts name_facts::of(const std::string& path)
{
    // No file has a longer name, and a search takes time for each character.
    const auto name = std::filesystem::path(path).filename().string().substr(0, 255);
    for (const name_pattern& pattern : patterns) {
        boost::smatch found;
        if (!boost::regex_search(name, found, expand(pattern.expression)))
            continue;
        // Such as the 4 of 2_4Msps, or the bandwidth in 100MHz_2MHz_8Msps.
        static const boost::regex part(
            R"((^|[-_ ])\d{1,4}@_\d+[kKMG]?(Hz|[sS]ps|SPS)|Hz@.[\d.]+\w?Hz)");
        if (boost::regex_search(found.prefix().str() + '@' + found.str(), part))
            continue;
        // The extension comes first, as a converted file may have kept its stem.
        auto format = sample_format::of_path(path);
        if (format && !format->is_complex && pattern.type == std::string("c"))
            format->is_complex = true;
        else
            format = format ? std::nullopt : sample_format::named(pattern.type);
        return { format,
                 pattern.rate ? hertz_of(found[pattern.rate]) : std::nullopt,
                 pattern.centre ? hertz_of(found[pattern.centre]) : std::nullopt,
                 datetime_in(name, pattern.is_utc) };
    }
    return {};
}

} // namespace gr::gpudsp::io
