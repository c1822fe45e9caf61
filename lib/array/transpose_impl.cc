// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "array/rearrange.h"
#include "runtime/dicts.h"
#include "runtime/frame_cutter.h"
#include <gnuradio/gpudsp/transpose.h>

namespace gr::gpudsp {

template <class T>
class transpose_impl final : public transpose<T>
{
public:
    transpose_impl(int rows, int cols, const std::string& device)
        : transpose<T>("gpudsp_transpose", format_of(rows, cols), device),
          d_rows(rows),
          d_cols(cols)
    {
    }

    void enqueue(const chunk& chunk) override
    {
        const auto* in = chunk.input<element<T>>();
        auto* out = chunk.output<element<T>>();
        transpose_frames(in, out, chunk.items / d_rows, d_rows, d_cols, chunk.stream);
    }

private:
    static stream_format format_of(int rows, int cols)
    {
        require_frame("rows", rows, "cols", cols);
        auto format = stream_format::framed(
            rows, item_bytes<T>("cols", cols), item_bytes<T>("rows", rows));
        format.frames = framing::drop_short;
        format.decimation = rows;
        format.interpolation = cols;
        return format;
    }

    bool forward_tag(tag_t& tag, int /*input*/, int /*output*/) override
    {
        if (!pmt::eq(tag.key, runtime::frame_key()) ||
            !runtime::is_proper_dict(tag.value))
            return true;
        const pmt::pmt_t before = tag.value;
        for (const auto& [to, from] :
             { std::pair("row_axis", "col_axis"), std::pair("col_axis", "row_axis") }) {
            tag.value = pmt::dict_delete(tag.value, pmt::intern(to));
            if (!pmt::is_null(runtime::field(before, from)))
                runtime::set_field(tag.value, to, runtime::field(before, from));
        }
        return true;
    }

    const int d_rows, d_cols;
};

template <class T>
auto transpose<T>::make(int rows, int cols, const std::string& device) -> sptr
{
    return gnuradio::make_block_sptr<transpose_impl<T>>(rows, cols, device);
}

template class transpose<float>;
template class transpose<gr_complex>;

} // namespace gr::gpudsp
