// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/sums.h"
#include "runtime/message_base.h"
#include "runtime/weights.h"
#include "vectorize.h"
#include <gnuradio/gpudsp/multiply_matrix_cc.h>

namespace gr::gpudsp {

GPUDSP_VECTORIZE static void
add_weighted(const iq* __restrict in, iq weight, std::size_t count, iq* __restrict out)
{
    for (std::size_t i = 0; i < count; ++i)
        out[i] = out[i] + in[i] * weight;
}

void run_on_cpu(const grid_job<matrix_tile>& job)
{
    constexpr int segment = 512; // One segment of every port stays in the cache.
    const matrix_tile& tile = job.each;
    for (int first = 0; first < job.cols; first += segment)
        for (int row = 0; row < tile.outputs; ++row) {
            const int count = std::min(segment, job.cols - first);
            const iq* weights = tile.weights + row * tile.pitch;
            iq* out = tile.out[row] + first;
            std::fill_n(out, tile.adds ? 0 : count, iq{});
            for (int col = 0; col < tile.inputs; ++col)
                add_weighted(tile.in[col] + first, weights[col], count, out);
        }
}

namespace {

constexpr int max_ports = 1024;

stream_format format_of(const multiply_matrix_cc::matrix& rows)
{
    stream_format format;
    format.outputs.assign(
        require_range("the number of rows of A", rows.size(), 1, max_ports),
        sizeof(gr_complex));
    format.inputs.assign(
        require_range("the number of columns of A", rows[0].size(), 1, max_ports),
        sizeof(gr_complex));
    return format;
}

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

class matrix_impl final : public multiply_matrix_cc
{
public:
    matrix_impl(const matrix& A,
                tag_propagation_policy_t policy,
                const std::string& device)
        : multiply_matrix_cc("gpudsp_multiply_matrix_cc", format_of(A), device),
          d_matrix(compute_device(), "A", max_ports * max_ports, A),
          d_routes_tags(policy == TPP_CUSTOM)
    {
        require(policy != TPP_ONE_TO_ONE || A.size() == A[0].size(),
                "tag_propagation_policy",
                "TPP_ONE_TO_ONE",
                "be another, as A is not square");
        if (policy != TPP_ALL_TO_ALL)
            set_tag_propagation_policy(policy);
        runtime::on_message(*this, d_logger, "set_A", [this](const pmt::pmt_t& message) {
            set_A(matrix_in(message));
        });
    }

    matrix get_A() const override { return d_matrix.get(); }

    bool set_A(const matrix& A) override
    {
        const std::size_t rows = format().outputs.size(), cols = format().inputs.size();
        const auto fits = [cols](const auto& row) { return row.size() == cols; };
        if (A.size() != rows || !std::all_of(A.begin(), A.end(), fits)) {
            d_logger->error("A stays as it is: it must have {} rows of {}", rows, cols);
            return false;
        }
        d_matrix.set(A);
        return true;
    }

    void enqueue(const chunk& chunk) override
    {
        const auto& [values, rows, cols] = d_matrix.current();
        for (int row = 0; row < rows; row += matrix_tile::max_outputs)
            for (int col = 0; col < cols; col += matrix_tile::max_inputs) {
                matrix_tile job{ as_iq(values.data()) + row * cols + col, cols, col > 0 };
                job.inputs = std::min(cols - col, matrix_tile::max_inputs);
                job.outputs = std::min(rows - row, matrix_tile::max_outputs);
                for (int i = 0; i < job.inputs; ++i)
                    job.in[i] = chunk.input<iq>(col + i);
                for (int i = 0; i < job.outputs; ++i)
                    job.out[i] = chunk.output<iq>(row + i);
                for_each(job, 1, chunk.items, chunk.stream);
            }
    }

private:
    std::size_t begin_call(std::size_t items) override
    {
        if ((d_matrix.refresh() || d_routes.empty()) && d_routes_tags)
            d_routes = get_A();
        return items;
    }

    bool forward_tag(tag_t& /*tag*/, int input, int output) override
    {
        return !d_routes_tags || d_routes[output][input] != gr_complex();
    }

    weights<gr_complex> d_matrix;
    const bool d_routes_tags;
    matrix d_routes;
};

} // namespace

auto multiply_matrix_cc::make(const matrix& A,
                              tag_propagation_policy_t tag_propagation_policy,
                              const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<matrix_impl>(A, tag_propagation_policy, device);
}

} // namespace gr::gpudsp
