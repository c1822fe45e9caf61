// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/sound/sound_losses.h"
#include <array>
#include <cstring>
#include <numeric>
#include <sstream>

namespace gr::gpudsp::io {

std::optional<std::string> find_ogg_loss(input_file& file)
{
    constexpr std::size_t flags = 5, segments = 26, header_bytes = 27;
    constexpr unsigned begins_stream = 2, ends_stream = 4;
    unsigned last_flags = begins_stream;
    std::uint64_t position = 0;
    for (;;) {
        std::array<unsigned char, header_bytes + 255> page{};
        file.seek(position);
        file.read(page.data(), page.size());
        if (std::memcmp(page.data(), "OggS", 4) != 0)
            break;
        if ((page[flags] & begins_stream) && !(last_flags & begins_stream))
            return "it holds several streams in a row, and only the first is read";
        last_flags = page[flags];
        const unsigned char* lengths = page.data() + header_bytes;
        position += header_bytes + page[segments] +
                    std::accumulate(lengths, lengths + page[segments], 0u);
    }
    if (position > 0 && (position > file.size() || !(last_flags & ends_stream)))
        return "its stream breaks off; the samples that it has are read";
    return {};
}

namespace {

//! libsndfile corrects the header's length, and says so only in its log.
bool is_cut_short(SNDFILE* sound)
{
    std::array<char, 4096> text{};
    sf_command(sound, SFC_GET_LOG_INFO, text.data(), text.size() - 1);
    std::istringstream log(text.data());
    for (std::string line; std::getline(log, line);) {
        // As in "FORM : 40046 (should be 26694)".
        std::istringstream words(line);
        std::string name, should, be;
        std::int64_t stated = 0, present = 0;
        std::getline(words >> std::ws, name, ':');
        words >> stated >> should >> be >> present;
        for (const char* length : { "FORM", "riff", "data", "Data Size" })
            if (words && name.rfind(length, 0) == 0 && should == "(should" &&
                stated > present)
                return true;
    }
    return false;
}

} // namespace

std::optional<std::string> find_loss(input_file& file, SNDFILE* sound)
{
    if (is_cut_short(sound))
        return "it is shorter than its header says; the samples that it has are read";
    return find_ogg_loss(file);
}

} // namespace gr::gpudsp::io
