// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "scan/cell_jobs.h"
#include "scan/resolution.h"

namespace gr::gpudsp::scan {

//! A device array with a page-locked copy on the host.
template <class T>
class mirrored
{
public:
    mirrored(dev::device& device, std::size_t size)
        : d_device(device, size), d_host(device.allocate_pinned(d_device.bytes() + 1))
    {
    }

    T* device() const { return d_device.data(); }
    T* host() const { return static_cast<T*>(d_host.get()); }

    void upload(dev::stream& stream, int count) const
    {
        stream.upload(device(), host(), count * sizeof(T));
    }

    void upload(dev::stream& stream, const std::vector<T>& values) const
    {
        std::copy(values.begin(), values.end(), host());
        upload(stream, static_cast<int>(values.size()));
    }

    //! Complete on return.
    T* download(dev::stream& stream, int count) const
    {
        stream.download(host(), device(), count * sizeof(T));
        stream.synchronize();
        return host();
    }

private:
    dev::array<T> d_device;
    dev::memory d_host;
};

/*!
 * A block of rows on the device. The host never sees them: it asks for the sums along
 * one side of a box, and masks the boxes that it has explained.
 */
class spectrogram
{
public:
    spectrogram(dev::device& device, const resolution& scale, int capacity);

    const resolution scale;
    const int capacity;
    range own;      //!< The rows that count in this block, and in no other.
    range dc_spike; //!< The bins whose floor it raises.

    int rows() const { return d_rows; }
    box whole() const { return { { 0, d_rows }, { 0, scale.bins } }; }

    // The next block fills while this one is in use, perhaps on another thread.
    int room() const { return capacity - d_next_rows; }
    void append(const float* in, int rows, int* saw_negative, dev::stream& stream);
    //! Begins to use that block. The one after it will repeat its last \p shared rows.
    void turn(int shared);

    //! A cell's noise is the product of its row's \p gain and its bin's \p floor.
    void set_noise(const std::vector<float>& gain, const std::vector<float>& floor);

    std::vector<line_sum> sum_rows(const box& where) { return sums(where, true, false); }
    std::vector<line_sum> sum_bins(const box& where) { return sums(where, false, false); }
    //! Of the masked cells too.
    std::vector<line_sum> sum_all_bins(const box& where)
    {
        return sums(where, false, true);
    }

    //! See mask_job.
    void mask(const std::vector<row_leak>& rows,
              int first_bin,
              const std::vector<float>& bins);

    // For those that run jobs of their own on the cells.
    cells view() const;
    dev::stream& stream() const { return *d_stream; }
    void run(const cell_job& job) const { run_job(job, *d_stream); }
    //! Room for one value for each bin of `capacity / scratch_rows()` rows.
    float* scratch() const { return d_scratch.data(); }
    //! Half a row's span, within which rows are too alike to be worth keeping apart.
    int scratch_rows() const { return std::max(scale.span_rows() / 2, 1); }

private:
    std::vector<line_sum> sums(const box& where, bool by_row, bool ignores_mask);

    dev::array<float> d_power, d_next;
    const dev::array<float> d_scratch;
    const mirrored<float> d_gain, d_floor, d_bin_leaks;
    const mirrored<row_leak> d_row_leaks;
    const mirrored<line_sum> d_sums;
    const std::unique_ptr<dev::stream> d_stream;
    int d_rows = 0, d_next_rows = 0, d_shared = 0;
};

} // namespace gr::gpudsp::scan
