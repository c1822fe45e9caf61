// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/api.h>
#include <gnuradio/gpudsp/cfar_settings.h>
#include <gnuradio/gpudsp/detection.h>
#include <memory>
#include <string>
#include <vector>

namespace gr::gpudsp::kernel {

/*!
 * \brief The cfar_2d block on arrays, without a flowgraph.
 *
 * Arrays hold \p count frames, row after row. They may lie in host memory, where pinned
 * memory is faster, or on the detector's GPU. Each call is complete on return. One
 * thread uses an object at a time.
 */
class GPUDSP_API cfar_2d
{
public:
    explicit cfar_2d(const cfar_2d_settings& settings,
                     const std::string& device = "auto");
    cfar_2d(cfar_2d&&) noexcept;
    cfar_2d& operator=(cfar_2d&&) noexcept;
    ~cfar_2d();

    std::string device() const;
    //! The factor of a full window.
    double factor() const;

    //! Writes the value at each detection, and 0 elsewhere.
    void detect(const float* frames, std::size_t count, float* out);
    //! Writes each cell's threshold; NaN where it has no training cell.
    void threshold(const float* frames, std::size_t count, float* out);

    //! All detections, or only the peaks among them, the strongest first.
    std::vector<detection>
    find(const float* frames, std::size_t count, bool peaks_only = false);

private:
    struct impl;
    std::unique_ptr<impl> d_impl;
};

} // namespace gr::gpudsp::kernel
