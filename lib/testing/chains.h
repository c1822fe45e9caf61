// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// Short flowgraphs that between them hold every operation, for the tests of faults.

#include <gnuradio/blocks/vector_sink.h>
#include <gnuradio/top_block.h>
#include <functional>
#include <string>

namespace gr::gpudsp::testing {

class chain
{
public:
    static const std::vector<std::string>& names();

    //! Propagates constructor exceptions. An endless chain runs until stopped.
    chain(const std::string& name, const std::string& device, bool is_endless = false);

    //! Each calls one setter with a value that changes the samples, and may throw.
    std::vector<std::function<void()>> changes() const;

    top_block& top() const { return *d_top; }
    //! The output so far, as floats.
    std::vector<float> samples() const { return d_sink->data(); }
    std::string errors() const;
    //! Whether the output so far is a prefix of \p other's, up to rounding.
    bool begins_as(const chain& other) const;

private:
    const top_block_sptr d_top = make_top_block("chain");
    std::vector<block_sptr> d_blocks;
    blocks::vector_sink_f::sptr d_sink;
};

} // namespace gr::gpudsp::testing
