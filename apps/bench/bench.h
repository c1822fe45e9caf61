// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

// What the parts of gpudsp_bench share.

#include <gnuradio/gpudsp/device.h>
#include <complex>
#include <functional>
#include <map>
#include <string>

namespace gr::gpudsp::bench {

struct context {
    dev::device& device;
    std::string word;                   //!< Runs only benchmarks with this in their name.
    std::string scipy;                  //!< The Python that has SciPy.
    std::map<std::string, double> cupy; //!< CuPy's items per second, by figure.
    int reported = 0;

    bool has_gpu() const { return device.code() == dev::backend::cuda; }
    bool wants(const std::string& name) const
    {
        return name.find(word) != std::string::npos;
    }
};

struct reference {
    std::string name;
    double rate;
};

//! Prints a rate in items per second, and its ratio to each reference.
void report(context& run,
            const std::string& name,
            double rate,
            std::vector<reference> references,
            const std::string& remark = "");

double median_of(std::vector<double> values);

//! The median of several runs, after one to warm up. \p tidy runs untimed after each.
double seconds_of(
    const std::function<void()>& action,
    int repeats = 7,
    const std::function<void()>& tidy = [] {});

//! Normal noise; its absolute value if \p positive.
std::vector<float> noise(std::size_t count, bool positive = false);

//! A loop of 0.1 s with 40 FM stations and 20 packets, at a rate of 10 MS/s or more.
std::vector<std::complex<float>> busy_band(double rate);

//! Input and output on the device, far larger than its caches if it has the memory.
class workspace
{
public:
    workspace(dev::device& device, std::size_t max_bytes, bool positive);

    float* in() const { return d_in.data(); }
    float* out() const { return d_out.data(); }
    std::size_t bytes() const { return d_in.bytes(); }

    //! The rate of a copy from the input to the output, in bytes per second.
    double copy_rate() const;

private:
    const std::unique_ptr<dev::stream> d_stream;
    const dev::array<float> d_in, d_out;
};

void filters_on_gpu(context& run);
void filter_methods(context& run);
void banks(context& run);
void flowgraphs(context& run);
void delays(context& run);
void detectors(context& run);
void arrays_on_gpu(context& run);
void arrays_beside_stock(context& run);
void radar_maps(context& run);
void passive_maps(context& run);
void whole_jobs(context& run);
void paced_chains(context& run, double seconds);
void files(context& run);

} // namespace gr::gpudsp::bench
