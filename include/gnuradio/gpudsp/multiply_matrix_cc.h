// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/device_block.h>

namespace gr::gpudsp {

/*!
 * \brief y = A x, for a sample of each input: a beamformer or a mixer.
 *
 * A has a row for each output and a column for each input. The message port `set_A` takes
 * a vector or a tuple of rows.
 */
class GPUDSP_API multiply_matrix_cc : public device_block
{
public:
    using device_block::device_block;
    using sptr = std::shared_ptr<multiply_matrix_cc>;

    using matrix = std::vector<std::vector<gr_complex>>;

    //! With TPP_CUSTOM, a tag reaches the outputs whose weight for its input is not zero.
    static sptr make(const matrix& A,
                     tag_propagation_policy_t tag_propagation_policy = TPP_ALL_TO_ALL,
                     const std::string& device = "auto");

    virtual matrix get_A() const = 0;
    //! As the stock block: logs an error and returns false if the shape differs.
    virtual bool set_A(const matrix& A) = 0;
};

} // namespace gr::gpudsp
