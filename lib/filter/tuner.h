// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "filter/fir_stream.h"
#include <gnuradio/block.h>
#include <future>
#include <map>

namespace gr::gpudsp {

//! The centres of a translating filter or a bank: their setters, messages and tags.
class tuner
{
public:
    //! Registers \p block's `freq` port. If \p is_bank, its messages need an index.
    tuner(gr::block& block, fir_stream& filter, gr::logger& log, bool is_bank);

    using centers_by_channel = std::map<int, double>;
    void retune(const centers_by_channel& centers);

    //! On the block's thread: puts the filter's changes into effect, and tags them.
    void refresh();

    //! Makes an `rx_freq` tag give the centre of \p output.
    void translate(tag_t& tag, int output) const;

private:
    void handle_message(const pmt::pmt_t& message);
    void retune_in_background();
    void warn_if_aliased(double center, double sampling_freq);
    void tag_retune(unsigned output, const pmt::pmt_t& value);

    gr::block& d_block;
    fir_stream& d_filter;
    gr::logger& d_log;
    const bool d_is_bank;
    const pmt::pmt_t d_freq_key = pmt::intern("freq");
    std::vector<double> d_tagged; //!< The centres last sent in the outputs' tags.

    std::mutex d_pending_mutex;
    centers_by_channel d_pending;
    bool d_is_retuning = false;
    std::future<void> d_worker; // Last, so it is joined first.
};

} // namespace gr::gpudsp
