// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/sound/auxi.h"
#include <boost/endian/conversion.hpp>
#include <algorithm>
#include <charconv>

namespace gr::gpudsp::io {
namespace {

double attribute(const std::string& xml, const std::string& name)
{
    std::uint64_t value = 0;
    if (const std::size_t at = xml.find(name + "=\""); at != std::string::npos)
        std::from_chars(&xml[at + name.size() + 2], xml.data() + xml.size(), value);
    return static_cast<double>(value);
}

} // namespace

capture capture_in_auxi(const std::string& body)
{
    capture found;
    double centre = 0;
    std::string xml = body; // SDR Console's form, mostly in UTF-16.
    xml.erase(std::remove(xml.begin(), xml.end(), '\0'), xml.end());
    if (xml.find("<?xml") != std::string::npos || xml.find("<SDR") != std::string::npos) {
        centre = attribute(xml, "RadioCenterFreq");
        found.datetime = datetime_of(attribute(xml, "UTCSeconds"), 0, 0);
    } else if (body.size() >=
               36) { // The start and the end as SYSTEMTIMEs, then the centre.
        const auto* bytes = reinterpret_cast<const unsigned char*>(body.data());
        const auto at = [&](int byte) {
            return boost::endian::load_little_u16(bytes + byte);
        };
        centre = boost::endian::load_little_u32(bytes + 32);
        found.datetime =
            datetime_of({ at(0), at(2), at(6), at(8), at(10), at(12) }, at(14) / 1e3, 3);
    }
    if (centre > 0)
        found.centre = centre;
    return found;
}

} // namespace gr::gpudsp::io
