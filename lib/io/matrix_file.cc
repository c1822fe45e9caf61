// SPDX-License-Identifier: GPL-3.0-or-later

#include "io/matrix_file.h"
#include "arguments.h"
#include "io/input_file.h"
#include "io/npy.h"
#include "io/text_number.h"
#include "io/text_table.h"
#include <algorithm>
#include <utility>

namespace gr::gpudsp::io {
namespace {

constexpr std::size_t piece_cells = 1 << 16;
constexpr const char* limit_name = "2^28 cells a frame";

//! Whether a file's first bytes are a table or a .npy header, and so not raw samples.
bool looks_formatted(std::string_view start)
{
    const auto is_text = [](char c) {
        return (c >= ' ' && c <= '~') || c == '\t' || c == '\r' || c == '\n';
    };
    const std::size_t digits = std::count_if(start.begin(), start.end(), is_digit);
    return start.substr(0, 6) == "\x93NUMPY" ||
           (start.size() >= 16 && std::all_of(start.begin(), start.end(), is_text) &&
            3 * digits > start.size() && start.find_first_of(",\n") < start.size());
}

//! Samples that lie in a file or a pipe in the order in which they are wanted.
class streamed_matrix final : public matrix_file
{
public:
    streamed_matrix(const std::string& path, warning_sink warn)
        : file(path), d_warn(std::move(warn))
    {
    }

    std::size_t read(float* cells, std::size_t most) override
    {
        if (frames)
            most = std::min<std::uint64_t>(most, *frames - d_frames_read);
        std::size_t done = 0;
        while (done < most * shape.cells()) {
            const std::size_t got = read_cells(cells + done, most * shape.cells() - done);
            done += got;
            if (got == 0) {
                end_early(done % shape.cells());
                break;
            }
            if (!file.size() && done >= shape.cells()) // The next may be long in coming.
                most = (done + shape.cells() - 1) / shape.cells();
        }
        d_frames_read += done / shape.cells();
        return done / shape.cells();
    }

    //! Fewer than \p most cells only at the end.
    std::vector<float> read_all(std::uint64_t most)
    {
        std::vector<float> cells, piece(piece_cells);
        while (cells.size() < most) {
            const std::size_t got = read_cells(
                piece.data(), std::min<std::uint64_t>(piece.size(), most - cells.size()));
            if (got == 0)
                break;
            cells.insert(cells.end(), piece.begin(), piece.begin() + got);
        }
        return cells;
    }

    void warn_of_rest(std::uint64_t bytes, const char* unit) const
    {
        if (bytes > 0)
            d_warn(fmt::format("{}: the last {} bytes make no whole {}, and are skipped",
                               file.name(),
                               bytes,
                               unit));
    }

    input_file file;
    sample_format format;
    bool is_format_assumed = false;
    std::size_t stray_bytes = 0; //!< At the end, after the last whole sample.

private:
    std::size_t read_cells(float* cells, std::size_t most)
    {
        d_bytes.resize(std::min(most, piece_cells) * format.bytes());
        std::size_t got = file.read_some(d_bytes.data(), d_bytes.size());
        if (got % format.bytes() != 0)
            got += file.read(&d_bytes[got], format.bytes() - got % format.bytes());
        stray_bytes += got % format.bytes();
        if (std::exchange(is_format_assumed, false) &&
            looks_formatted({ d_bytes.data(), std::min<std::size_t>(got, 256) }))
            file.fail("it looks like text or .npy, not raw floats; give a file whose "
                      "name ends with .csv or .npy, or else --format");

        const std::size_t count = got / format.bytes();
        d_parts.resize(format.is_complex ? 2 * count : 0);
        decode(format,
               d_bytes.data(),
               count * format.numbers(),
               format.is_complex ? d_parts.data() : cells,
               integers::as_stored);
        for (std::size_t i = 0; i < d_parts.size(); i += 2)
            cells[i / 2] = d_parts[i] * d_parts[i] + d_parts[i + 1] * d_parts[i + 1];
        return count;
    }

    void end_early(std::size_t spare_cells)
    {
        if (frames)
            file.fail("it is truncated");
        warn_of_rest(spare_cells * format.bytes() + std::exchange(stray_bytes, 0),
                     "frame");
    }

    const warning_sink d_warn;
    std::vector<char> d_bytes;
    std::vector<float> d_parts;
    std::uint64_t d_frames_read = 0;
};

class loaded_matrix final : public matrix_file
{
public:
    loaded_matrix(std::vector<float> cells,
                  matrix_shape frame,
                  bool was_complex,
                  bool is_fortran_order = false)
        : d_cells(std::move(cells)), d_is_fortran_order(is_fortran_order)
    {
        shape = frame;
        frames = d_cells.size() / frame.cells();
        is_complex = was_complex;
    }

    std::size_t read(float* cells, std::size_t most) override
    {
        const std::size_t all = d_cells.size() / shape.cells();
        const std::size_t count = std::min(most, all - d_next);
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

//! A hint may repeat the file's shape, or cut a single row or column into frames.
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
    if (shape.cells() > most_matrix_cells)
        throw std::runtime_error(path + ": it goes past the limit of " + limit_name);
    return shape;
}

std::unique_ptr<matrix_file>
open_npy(const std::string& path, const matrix_hints& hints, const warning_sink& warn)
{
    auto stream = std::make_unique<streamed_matrix>(path, warn);
    const npy_header header = read_npy_header(stream->file);
    if (header.shape.empty() || header.shape.size() > 3 || header.samples() == 0)
        stream->file.fail(
            fmt::format("its shape is ({}), but must be 1 to 3 lengths, none of them 0",
                        fmt::join(header.shape, ", ")));
    std::vector<std::uint64_t> lengths(3 - header.shape.size(), 1);
    lengths.insert(lengths.end(), header.shape.begin(), header.shape.end());

    stream->format = header.format;
    stream->is_complex = header.format.is_complex;
    stream->shape = settle_shape(path, { lengths[1], lengths[2] }, lengths[0], hints);
    stream->frames = header.samples() / stream->shape.cells();
    if (!header.is_fortran_order || std::count(lengths.begin(), lengths.end(), 1) > 1)
        return stream;

    // Each frame is spread over the whole file.
    std::vector<float> cells = stream->read_all(header.samples());
    if (cells.size() < header.samples())
        stream->file.fail("it is truncated");
    return std::make_unique<loaded_matrix>(
        std::move(cells), stream->shape, stream->is_complex, true);
}

std::unique_ptr<matrix_file>
open_raw(const std::string& path, const matrix_hints& hints, const warning_sink& warn)
{
    auto stream = std::make_unique<streamed_matrix>(path, warn);
    const input_file& file = stream->file;
    stream->format =
        hints.format.value_or(sample_format::of_path(path).value_or(sample_format()));
    stream->is_format_assumed = !hints.format && !sample_format::of_path(path);
    stream->is_complex = stream->format.is_complex;

    if (!hints.shape) {
        const bool is_long =
            file.size().value_or(0) / stream->format.bytes() > most_matrix_cells;
        std::vector<float> cells = stream->read_all(is_long ? 0 : most_matrix_cells + 1);
        if (is_long || cells.size() > most_matrix_cells)
            file.fail(
                fmt::format("it goes past the limit of {}; give --shape", limit_name));
        if (cells.empty())
            file.fail("it holds no samples");
        stream->warn_of_rest(stream->stray_bytes, "sample");
        const matrix_shape row{ 1, cells.size() };
        warn(fmt::format(
            "{}: without --shape it is read as one row, 1x{}", file.name(), row.cols));
        return std::make_unique<loaded_matrix>(std::move(cells), row, stream->is_complex);
    }

    stream->shape = *hints.shape;
    if (file.size()) {
        const std::uint64_t frame_bytes = stream->shape.cells() * stream->format.bytes();
        if (*file.size() < frame_bytes)
            file.fail(fmt::format(
                "it has {} bytes, but one frame needs {}", *file.size(), frame_bytes));
        stream->frames = *file.size() / frame_bytes;
        stream->warn_of_rest(*file.size() % frame_bytes, "frame");
    }
    return stream;
}

//! Drops the numbers that pandas, R and spreadsheets give to rows and columns.
void drop_labels(text_table& table, const text_lines& lines, const warning_sink& warn)
{
    const std::size_t cols = table.columns();
    bool is_numbered = table.names.empty() && table.rows.size() > 1 && cols > 2;
    for (std::size_t col = 0; is_numbered && col < cols; ++col)
        is_numbered = table.values[col] == static_cast<float>(col);
    if (is_numbered) {
        warn(lines.remark(table.rows[0].line,
                          "this row counts the columns, so it is skipped"));
        table.values.erase(table.values.begin(), table.values.begin() + cols);
        table.rows.erase(table.rows.begin());
    }

    const bool has_no_name = !table.names.empty() && table.names[0].empty();
    if (cols > 1 && has_no_name) {
        table.drop_first_column();
    } else if (cols > 1 && table.rows.size() > 2 && table.first_column_counts()) {
        warn(lines.remark(table.rows[0].line,
                          "the first column counts the rows, so it is skipped"));
        table.drop_first_column();
    }
}

std::unique_ptr<matrix_file>
open_text(const std::string& path, const matrix_hints& hints, const warning_sink& warn)
{
    text_lines lines(path, 16 * most_matrix_cells);
    text_table table = read_table(
        lines, { most_matrix_cells, most_matrix_cells, limit_name, false }, warn);
    table.require_rectangle(lines);
    drop_labels(table, lines, warn);

    std::vector<float> cells;
    cells.reserve(table.values.size());
    for (const std::complex<float> value : table.values)
        cells.push_back(table.is_complex ? std::norm(value) : value.real());
    return std::make_unique<loaded_matrix>(
        std::move(cells),
        settle_shape(path, { table.rows.size(), table.columns() }, 1, hints),
        table.is_complex);
}

} // namespace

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
    if (is_npy)
        return open_npy(path, hints, warn);
    if (container_of(path) != container::raw && !hints.format)
        throw std::runtime_error(path + ": it is a recording, not a map of powers");

    const bool is_raw =
        hints.shape || hints.format || path == "-" || sample_format::of_path(path);
    return is_raw && !is_text ? open_raw(path, hints, warn)
                              : open_text(path, hints, warn);
}

} // namespace gr::gpudsp::io
