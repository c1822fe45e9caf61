// SPDX-License-Identifier: GPL-3.0-or-later

#include "array/transposition.h"
#include "runtime/dicts.h"
#include "runtime/frame_block.h"
#include <gnuradio/gpudsp/transpose.h>

namespace gr::gpudsp {

template <class T>
class transpose_impl final : public runtime::frame_block<transpose<T>, transposition<T>>
{
public:
    explicit transpose_impl(std::unique_ptr<transposition<T>> op)
        : block("gpudsp_transpose", inputs_of(*op), outputs_of(*op)),
          transpose_impl::frame_block(std::move(op))
    {
    }

private:
    void translate(tag_t& tag, int /*port*/) override
    {
        if (!pmt::eq(tag.key, runtime::frame_cutter::key()) ||
            !runtime::is_proper_dict(tag.value))
            return;
        const pmt::pmt_t before = tag.value;
        for (const auto& [to, from] :
             { std::pair("row_axis", "col_axis"), std::pair("col_axis", "row_axis") }) {
            tag.value = pmt::dict_delete(tag.value, pmt::intern(to));
            if (!pmt::is_null(runtime::field(before, from)))
                runtime::set_field(tag.value, to, runtime::field(before, from));
        }
    }
};

template <class T>
auto transpose<T>::make(int rows, int cols, const std::string& device) -> sptr
{
    return runtime::make_block<transpose_impl<T>, transposition<T>>(device, rows, cols);
}

template class transpose<float>;
template class transpose<gr_complex>;

} // namespace gr::gpudsp
