// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/matrix_product.h"
#include "runtime/operation_block.h"
#include <gnuradio/gpudsp/multiply_matrix_cc.h>

namespace gr::gpudsp {
namespace {

std::vector<pmt::pmt_t> elements_of(const pmt::pmt_t& list)
{
    const pmt::pmt_t tuple = pmt::is_tuple(list) ? list : pmt::to_tuple(list);
    std::vector<pmt::pmt_t> elements(pmt::length(tuple));
    for (std::size_t i = 0; i < elements.size(); ++i)
        elements[i] = pmt::tuple_ref(tuple, i);
    return elements;
}

multiply_matrix_cc::matrix matrix_in(const pmt::pmt_t& message)
{
    multiply_matrix_cc::matrix rows;
    for (const pmt::pmt_t& row : elements_of(message)) {
        rows.emplace_back();
        if (pmt::is_c32vector(row))
            rows.back() = pmt::c32vector_elements(row);
        else
            for (const pmt::pmt_t& weight : elements_of(row))
                rows.back().emplace_back(pmt::to_complex(weight));
    }
    return rows;
}

class matrix_impl final
    : public runtime::operation_block<multiply_matrix_cc, matrix_product>
{
public:
    matrix_impl(std::unique_ptr<matrix_product> op, tag_propagation_policy_t policy)
        : sync_block("gpudsp_multiply_matrix_cc", inputs_of(*op), outputs_of(*op)),
          operation_block(std::move(op)),
          d_routes_tags(policy == TPP_CUSTOM)
    {
        if (policy != TPP_ALL_TO_ALL)
            set_tag_propagation_policy(policy);
        message_port_register_in(pmt::intern("set_A"));
        set_msg_handler(pmt::intern("set_A"), [this](const pmt::pmt_t& message) {
            try {
                set_A(matrix_in(message));
            } catch (const std::exception& problem) {
                d_logger->warn("ignored a message on the set_A port: {}", problem.what());
            }
        });
    }

    matrix get_A() const override { return d_op->matrix.get(); }

    bool set_A(const matrix& A) override
    {
        const std::size_t rows = d_op->format().outputs.size(),
                          cols = d_op->format().inputs.size();
        const auto fits = [cols](const auto& row) { return row.size() == cols; };
        if (A.size() != rows || !std::all_of(A.begin(), A.end(), fits)) {
            d_logger->error("A stays as it is: it must have {} rows of {}", rows, cols);
            return false;
        }
        d_op->matrix.set(A);
        return true;
    }

private:
    std::size_t begin_call(std::size_t items) override
    {
        if ((d_op->matrix.refresh() || d_routes.empty()) && d_routes_tags)
            d_routes = get_A();
        return items;
    }

    bool passes(const tag_t& /*tag*/, int input, int output) const override
    {
        return !d_routes_tags || d_routes[output][input] != gr_complex();
    }

    const bool d_routes_tags;
    matrix d_routes;
};

} // namespace

auto multiply_matrix_cc::make(const matrix& A,
                              tag_propagation_policy_t tag_propagation_policy,
                              const std::string& device) -> sptr
{
    auto op = std::make_unique<matrix_product>(dev::select(device), A);
    require(tag_propagation_policy != TPP_ONE_TO_ONE || A.size() == A[0].size(),
            "tag_propagation_policy",
            "TPP_ONE_TO_ONE",
            "be another, as A is not square");
    return gnuradio::make_block_sptr<matrix_impl>(std::move(op), tag_propagation_policy);
}

} // namespace gr::gpudsp
