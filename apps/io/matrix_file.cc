// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "io/foreign_files.h"
#include "io/matrix_formats.h"
#include "io/text/text.h"
#include <algorithm>

namespace gr::gpudsp::io {
namespace {

class loaded_matrix final : public matrix_file
{
public:
    loaded_matrix(std::vector<float> cells,
                  matrix_shape frame,
                  bool was_complex,
                  bool is_fortran_order)
        : d_cells(std::move(cells)), d_is_fortran_order(is_fortran_order)
    {
        shape = frame;
        frames = d_cells.size() / frame.cells();
        is_complex = was_complex;
    }

    std::size_t read(float* cells, std::size_t maximum) override
    {
        const std::size_t all = d_cells.size() / shape.cells();
        const std::size_t count = std::min(maximum, all - d_next);
        if (d_is_fortran_order) {
            for (std::size_t col = 0; col < shape.cols; ++col)
                for (std::size_t row = 0; row < shape.rows; ++row)
                    for (std::size_t frame = 0; frame < count; ++frame)
                        cells[(frame * shape.rows + row) * shape.cols + col] =
                            d_cells[(col * shape.rows + row) * all + d_next + frame];
        } else {
            std::copy_n(
                d_cells.data() + d_next * shape.cells(), count * shape.cells(), cells);
        }
        d_next += count;
        return count;
    }

private:
    const std::vector<float> d_cells;
    const bool d_is_fortran_order;
    std::size_t d_next = 0;
};

std::unique_ptr<matrix_file> open_text_matrix(const std::string& path,
                                              const matrix_hints& hints,
                                              const warning_sink& warn)
{
    const word_list data{ "power", "psd", "db", "dbm", "magnitude", "level" };
    const word_list axes{ "t",  "time",  "timestamp", "f",        "freq",  "frequency",
                          "hz", "hertz", "range",     "distance", "index", "bin" };
    const auto table =
        read_table({ path, warn }, { false, data, axes, 28, hints.columns });
    std::vector<float> cells;
    for (const std::complex<float> value : table.values)
        cells.push_back(table.is_complex ? std::norm(value) : value.real());
    const matrix_shape own{ cells.size() / table.columns, table.columns };
    return matrix_of(
        std::move(cells), settle_shape(path, own, 1, hints), table.is_complex);
}

} // namespace

std::unique_ptr<matrix_file> matrix_of(std::vector<float> cells,
                                       matrix_shape frame,
                                       bool was_complex,
                                       bool is_fortran_order)
{
    return std::make_unique<loaded_matrix>(
        std::move(cells), frame, was_complex, is_fortran_order);
}

matrix_shape settle_shape(const std::string& path,
                          matrix_shape own,
                          std::uint64_t frames,
                          const matrix_hints& hints)
{
    const matrix_shape shape = hints.shape.value_or(own);
    const bool is_list = frames == 1 && (own.rows == 1 || own.cols == 1);
    require(is_list ? own.cells() % shape.cells() == 0
                    : shape.rows == own.rows && shape.cols == own.cols,
            "--shape",
            fmt::format("{}x{}", shape.rows, shape.cols),
            fmt::format("fit {}, which is {}x{}", path, own.rows, own.cols));
    if (shape.cells() > max_matrix_cells)
        throw std::runtime_error(path + ": it goes past the limit of " +
                                 matrix_limit_name);
    return shape;
}

std::unique_ptr<matrix_file>
open_matrix(const std::string& path, const matrix_hints& hints, const warning_sink& warn)
{
    const std::string extension = extension_of(path);
    const bool is_npy = extension == ".npy" || extension == ".npz";
    const bool is_text =
        extension == ".csv" || extension == ".tsv" || extension == ".txt";
    if (hints.format && (is_npy || is_text))
        refuse(
            "--format", hints.format->name(), "be left out for a " + extension + " file");
    const bool is_raw =
        hints.shape || hints.format || path == "-" || sample_format::of_path(path);
    require(hints.columns.empty() || is_text || !(is_npy || is_raw),
            "--columns",
            hints.columns,
            "be left out, as the input is not text");
    if (is_npy)
        return open_npy_matrix(path, hints, warn);
    refuse_matlab_file(path);
    if (container_of(path) != container::raw && !hints.format)
        throw std::runtime_error(path + ": it is a recording, not a map of powers");

    return is_raw && !is_text ? open_raw_matrix(path, hints, warn)
                              : open_text_matrix(path, hints, warn);
}

} // namespace gr::gpudsp::io
