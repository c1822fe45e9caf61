// SPDX-License-Identifier: GPL-3.0-or-later

#include "search.h"
#include <gnuradio/logger.h>

int main(int argc, char** argv)
{
    using namespace gr::gpudsp::apps;

    command call(
        "gpudsp_cfar",
        "IN --train N|R,C --guard N|R,C [options]",
        "Lists the cells of a power map that stand out from the noise around them,\n"
        "as CSV: frame,row,col,power,noise,snr_db. IN is .npy of 1 to 3 dimensions,\n"
        "a CSV matrix or raw floats; - pipes raw floats. Complex cells are squared.");
    // The detector's one warning, of negative input, is ours to give: we can name --db.
    gr::logging::singleton().set_default_level(spdlog::level::err);
    declare_cfar_options(call);
    return call.run(argc, argv, [&] {
        search(read_cfar_options(call),
               [&](const std::string& text) { call.warn(text); });
    });
}
