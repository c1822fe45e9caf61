// SPDX-License-Identifier: GPL-3.0-or-later

// The blocks around the CFAR detectors: spectra, bursts, trends, targets and logs.

#include "bindings.h"
#include "runtime/unlock_loss.h"
#include <gnuradio/gpudsp/burst_detector.h>
#include <gnuradio/gpudsp/detection_log.h>
#include <gnuradio/gpudsp/power_spectrum.h>
#include <gnuradio/gpudsp/scanner.h>
#include <gnuradio/gpudsp/target_extractor.h>
#include <gnuradio/gpudsp/tracker.h>
#include <gnuradio/gpudsp/trend_check.h>
#include <gnuradio/sync_block.h>

namespace gr::gpudsp::bindings {

static void from_python(const argument& given, std::vector<exclusion>& areas)
{
    for (const auto& bounds : given.records(4, "(row_lo, row_hi, col_lo, col_hi)"))
        areas.push_back({ bounds[0], bounds[1], bounds[2], bounds[3] });
}

static void from_python(const argument& given, frequency_ranges& ranges)
{
    for (const auto& bounds : given.records(2, "(low, high)"))
        ranges.emplace_back(bounds[0], bounds[1]);
}

//! The tracker's `confirm`.
static void from_python(const argument& given, std::pair<int, int>& result)
{
    const auto counts = given.as<std::vector<double>>();
    if (counts.size() != 2)
        given.refuse("be (detections, frames)");
    from_python({ given.name + "[0]", py::float_(counts[0]) }, result.first);
    from_python({ given.name + "[1]", py::float_(counts[1]) }, result.second);
}

static void from_python(const argument& given, log_mode& mode)
{
    mode = log_mode(given.one_of({ "new", "append", "overwrite" }));
}

namespace {

//! Tells a Python block on the same port how power_spectrum counts on after unlock().
class item_counter final : public gr::sync_block
{
public:
    explicit item_counter(int item_size)
        : sync_block("gpudsp_item_counter",
                     io_signature::make(1, 1, item_size),
                     io_signature::make(0, 0, 0))
    {
    }

    bool check_topology(int /*inputs*/, int /*outputs*/) override
    {
        last_run = runtime::items_offered(*this);
        return true;
    }

    int work(int items, gr_vector_const_void_star&, gr_vector_void_star&) override
    {
        return items;
    }

    std::uint64_t last_run = 0;
};

void bind_spectrum(py::module_& module)
{
    py::class_<item_counter, sync_block, std::shared_ptr<item_counter>>(
        module, "_item_counter", py::multiple_inheritance())
        .def(py::init(&gnuradio::make_block_sptr<item_counter, int>), "item_size"_a)
        .def_readonly("last_run", &item_counter::last_run);

    bind_block<power_spectrum>(
        module,
        "power_spectrum",
        "Turns a complex stream into rows of power, each the mean of `average` "
        "spectra.\n\nThe stream's rx_rate and rx_freq tags override samp_rate and "
        "center_freq, unless rx_rate differs from a given samp_rate by over 1 %.")
        .init_by(&power_spectrum::make,
                 "fft_size"_a,
                 "average"_a = 1,
                 "window"_a = "hann",
                 "samp_rate"_a = 1.0,
                 "center_freq"_a = 0.0,
                 py::kw_only(),
                 "device"_a = "auto",
                 "overlap"_a = 0.0)
        .def("set_center_freq", &power_spectrum::set_center_freq, "center_freq"_a);
}

void bind_bursts(py::module_& module)
{
    bind_block<burst_detector>(module,
                               "burst_detector",
                               "Finds the transmissions in power_spectrum's rows, and "
                               "sends one message on `bursts` for each.")
        .init_settings(std::pair(&burst_settings::bins, "bins"_a),
                       std::pair(&burst_settings::train, "train"_a),
                       std::pair(&burst_settings::pfa, "pfa"_a = 1e-6),
                       std::pair(&burst_settings::looks, "looks"_a = 0),
                       std::pair(&burst_settings::min_rows, "min_rows"_a = 2),
                       std::pair(&burst_settings::max_gap, "max_gap"_a = 1),
                       std::pair(&burst_settings::relearn_rows, "relearn_rows"_a = 10000))
        .method("ignore",
                &burst_detector::ignore,
                "ranges"_a = py::tuple(),
                "min_snr_db"_a = -INFINITY)
        .def("left_out", &burst_detector::left_out);

    bind_plain_block<scanner, hier_block2>(
        module,
        "scanner",
        "Finds the transmissions in a complex stream, and sends one message on `bursts` "
        "for each.\n\nThe keywords override power_spectrum's and burst_detector's "
        "arguments; 0 is chosen from the rate.")
        .init_settings(std::pair(&scanner_settings::samp_rate, "samp_rate"_a),
                       std::pair(&scanner_settings::center_freq, "center_freq"_a = 0.0),
                       std::pair(&scanner_settings::fft_size, "fft_size"_a = 0),
                       std::pair(&scanner_settings::average, "average"_a = 1),
                       std::pair(&scanner_settings::window, "window"_a = "hann"),
                       std::pair(&scanner_settings::train, "train"_a = 0),
                       std::pair(&scanner_settings::pfa, "pfa"_a = 1e-6),
                       std::pair(&scanner_settings::looks, "looks"_a = 0),
                       std::pair(&scanner_settings::min_rows, "min_rows"_a = 2),
                       std::pair(&scanner_settings::max_gap, "max_gap"_a = 1),
                       std::pair(&scanner_settings::relearn_rows, "relearn_rows"_a = 0))
        .method("ignore",
                &scanner::ignore,
                "ranges"_a = py::tuple(),
                "min_snr_db"_a = -INFINITY)
        .def("left_out", &scanner::left_out)
        .def("fft_size", &scanner::fft_size)
        .def("device", &scanner::device)
        .def("error", &scanner::error)
        .def("set_center_freq", &scanner::set_center_freq, "center_freq"_a)
        .def("set_max_latency", &scanner::set_max_latency, "seconds"_a);
}

template <class Block>
void bind_trend(py::module_& module, const char* name)
{
    bind_block<Block>(
        module,
        name,
        "For each cell of a row: 1 if the last `duration` non-zero values never fall on "
        "the way to it, -2 if they do, -1 for a zero, 0 if too early to tell.")
        .init("vlen"_a, "duration"_a);
}

} // namespace

void bind_monitoring(py::module_& module)
{
    bind_spectrum(module);
    bind_bursts(module);
    bind_trend<trend_check_ii>(module, "trend_check_ii");
    bind_trend<trend_check_ff>(module, "trend_check_ff");

    bind_plain_block<target_extractor>(
        module,
        "target_extractor",
        "Turns cfar_2d's detections into targets: the peaks, in the axes' "
        "units.\n\nexclude lists rectangles (row_lo, row_hi, col_lo, col_hi), also in "
        "those units. spacing is that of the antennas, in wavelengths, for angle_deg.")
        .init_by(&target_extractor::make,
                 "min_snr_db"_a = 0.0,
                 "exclude"_a = py::list(),
                 "drop_sidelobes"_a = true,
                 "spacing"_a = 0.5)
        .def("min_snr_db", &target_extractor::min_snr_db)
        .def("set_min_snr_db", &target_extractor::set_min_snr_db, "min_snr_db"_a);

    bind_plain_block<tracker>(
        module,
        "tracker",
        "Follows targets in range and velocity, and sends the confirmed tracks.\n\n"
        "confirm is (detections, frames). A track ends after more than drop_after "
        "frames without a detection. max_acceleration is in m/s^2.")
        .init_by(&tracker::make,
                 "confirm"_a = py::make_tuple(3, 5),
                 "drop_after"_a = 5,
                 "max_acceleration"_a = 20.0);

    bind_plain_block<detection_log>(
        module,
        "detection_log",
        "Writes one detector's messages to a .csv, .jsonl or .sigmf-meta file.\n\nmode "
        "is 'new', which refuses an existing file, 'append' or 'overwrite'. samp_rate is "
        "for a new SigMF file; 0 takes it from the messages.")
        .init_by(
            [](const file_name& path, log_mode mode, double samp_rate) {
                return detection_log::make(path, mode, samp_rate);
            },
            "path"_a,
            "mode"_a = "new",
            py::kw_only(),
            "samp_rate"_a = 0.0)
        .def("error", &detection_log::error, "'', or why writing failed.")
        .def("dropped", &detection_log::dropped, "Records that did not reach the file.");
}

} // namespace gr::gpudsp::bindings
