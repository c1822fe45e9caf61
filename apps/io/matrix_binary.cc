// SPDX-License-Identifier: GPL-3.0-or-later

// Power maps in .npy and raw files.

#include "arguments.h"
#include "io/foreign_files.h"
#include "io/input_file.h"
#include "io/matrix_formats.h"
#include "io/npy/npy.h"
#include <spdlog/fmt/ranges.h>
#include <algorithm>
#include <utility>

namespace gr::gpudsp::io {
namespace {

constexpr std::size_t chunk_cells = 1 << 16;

//! Whether a file's first bytes are a table or a header, and so not raw samples.
bool looks_formatted(std::string_view start)
{
    const auto is_text = [](char c) {
        return (c >= ' ' && c <= '~') || c == '\t' || c == '\r' || c == '\n';
    };
    const std::size_t digits = std::count_if(
        start.begin(), start.end(), [](char c) { return c >= '0' && c <= '9'; });
    return header_kind(start) ||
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

    std::size_t read(float* cells, std::size_t maximum) override
    {
        if (frames)
            maximum = std::min<std::uint64_t>(maximum, *frames - d_frames_read);
        std::size_t done = 0;
        while (done < maximum * shape.cells()) {
            const std::size_t got =
                read_cells(cells + done, maximum * shape.cells() - done);
            done += got;
            if (got == 0) {
                end_early(done % shape.cells());
                break;
            }
            if (!file.size() && done >= shape.cells()) // The next may be long in coming.
                maximum = (done + shape.cells() - 1) / shape.cells();
        }
        d_frames_read += done / shape.cells();
        return done / shape.cells();
    }

    //! Fewer than \p maximum cells only at the end.
    std::vector<float> read_all(std::uint64_t maximum)
    {
        std::vector<float> cells, chunk(chunk_cells);
        while (cells.size() < maximum) {
            const std::size_t got =
                read_cells(chunk.data(),
                           std::min<std::uint64_t>(chunk.size(), maximum - cells.size()));
            if (got == 0)
                break;
            cells.insert(cells.end(), chunk.begin(), chunk.begin() + got);
        }
        return cells;
    }

    void warn_of_rest(std::uint64_t bytes, const char* unit) const
    {
        if (bytes > 0)
            d_warn(leftover_warning(file.name(), bytes, unit));
    }

    input_file file;
    sample_format format;
    bool is_format_assumed = false;
    std::size_t stray_bytes = 0; //!< At the end, after the last whole sample.

private:
    std::size_t read_cells(float* cells, std::size_t maximum)
    {
        d_bytes.resize(std::min(maximum, chunk_cells) * format.bytes());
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

} // namespace

std::unique_ptr<matrix_file> open_npy_matrix(const std::string& path,
                                             const matrix_hints& hints,
                                             const warning_sink& warn)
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
    return matrix_of(std::move(cells), stream->shape, stream->is_complex, true);
}

std::unique_ptr<matrix_file> open_raw_matrix(const std::string& path,
                                             const matrix_hints& hints,
                                             const warning_sink& warn)
{
    auto stream = std::make_unique<streamed_matrix>(path, warn);
    const input_file& file = stream->file;
    stream->format =
        hints.format.value_or(sample_format::of_path(path).value_or(sample_format()));
    stream->is_format_assumed = !hints.format && !sample_format::of_path(path);
    stream->is_complex = stream->format.is_complex;

    if (!hints.shape) {
        const bool is_long =
            file.size().value_or(0) / stream->format.bytes() > max_matrix_cells;
        std::vector<float> cells = stream->read_all(is_long ? 0 : max_matrix_cells + 1);
        if (is_long || cells.size() > max_matrix_cells)
            file.fail(fmt::format("it goes past the limit of {}; give --shape",
                                  matrix_limit_name));
        if (cells.empty())
            file.fail("it holds no samples");
        stream->warn_of_rest(stream->stray_bytes, "sample");
        const matrix_shape row{ 1, cells.size() };
        warn(fmt::format(
            "{}: without --shape it is read as one row, 1x{}", file.name(), row.cols));
        return matrix_of(std::move(cells), row, stream->is_complex);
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

} // namespace gr::gpudsp::io
