// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/cfar_base.h"
#include "detect/cfar_stream.h"
#include <gnuradio/gpudsp/cfar_1d.h>
#include <gnuradio/io_signature.h>

namespace gr::gpudsp {

class cfar_1d_impl final : public cfar_base<cfar_1d, cfar_stream>
{
public:
    cfar_1d_impl(const cfar_2d_settings& settings, const std::string& device)
        : sync_block("gpudsp_cfar_1d",
                     io_signature::make(1, 1, sizeof(float)),
                     io_signature::make(0, 2, sizeof(float))),
          cfar_base(settings, device)
    {
        declare_sample_delay(settings.col_span.train + settings.col_span.guard);
    }

private:
    void restart(bool /*resumes*/) override { d_detector.reset(); }
};

cfar_1d::sptr
cfar_1d::make(int train, int guard, const cfar_rule& rule, const std::string& device)
{
    return gnuradio::make_block_sptr<cfar_1d_impl>(
        cfar_stream::settings_of(train, guard, rule), device);
}

} // namespace gr::gpudsp
