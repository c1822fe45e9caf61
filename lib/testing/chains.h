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

    //! Throws what its blocks' constructors throw. An endless one runs until it is
    //! stopped.
    chain(const std::string& name, const std::string& device, bool is_endless = false);

    //! Each calls one setter with a value that changes the samples, and throws what it
    //! throws.
    std::vector<std::function<void()>> changes() const;

    top_block& top() const { return *d_top; }
    //! What has come out, as floats.
    std::vector<float> samples() const { return d_sink->data(); }
    std::string errors() const;
    //! Whether all that has come out is the start of what \p other gave, but for
    //! rounding.
    bool begins_as(const chain& other) const;

private:
    const top_block_sptr d_top = make_top_block("chain");
    std::vector<block_sptr> d_blocks;
    blocks::vector_sink_f::sptr d_sink;
};

} // namespace gr::gpudsp::testing
