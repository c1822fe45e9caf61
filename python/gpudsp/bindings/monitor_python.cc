// SPDX-License-Identifier: GPL-3.0-or-later

// The blocks around the CFAR detectors: spectra, bursts, trends, targets and logs.

#include "bindings.h"
#include "runtime/items_offered.h"
#include <gnuradio/gpudsp/burst_detector.h>
#include <gnuradio/gpudsp/detection_log.h>
#include <gnuradio/gpudsp/power_spectrum.h>
#include <gnuradio/gpudsp/scanner.h>
#include <gnuradio/gpudsp/target_extractor.h>
#include <gnuradio/gpudsp/tracker.h>
#include <gnuradio/gpudsp/trend_check.h>
#include <gnuradio/sync_block.h>

namespace gr::gpudsp::bindings {
namespace {

using namespace py::literals;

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
        .def(py::init([](const py::object& fft_size,
                         const py::object& average,
                         const py::object& window,
                         double samp_rate,
                         double center_freq,
                         double overlap,
                         const std::string& device) {
                 return make<power_spectrum>(to_int("fft_size", fft_size),
                                             to_int("average", average),
                                             to_window("window", window),
                                             samp_rate,
                                             center_freq,
                                             device,
                                             overlap);
             }),
             "fft_size"_a,
             "average"_a = 1,
             "window"_a = "hann",
             "samp_rate"_a = 1.0,
             "center_freq"_a = 0.0,
             "overlap"_a = 0.0,
             py::kw_only(),
             "device"_a = "auto")
        .def("set_center_freq", &power_spectrum::set_center_freq, "center_freq"_a);
}

void bind_bursts(py::module_& module)
{
    bind_block<burst_detector>(module,
                               "burst_detector",
                               "Finds the transmissions in power_spectrum's rows, and "
                               "sends one message on `bursts` for each.")
        .def(py::init([](const py::object& bins,
                         const py::object& train,
                         double pfa,
                         const py::object& looks,
                         const py::object& min_rows,
                         const py::object& max_gap,
                         const py::object& relearn_rows,
                         const std::string& device) {
                 return make<burst_detector>(
                     burst_settings{ to_int("bins", bins),
                                     to_int("train", train),
                                     pfa,
                                     to_int("looks", looks),
                                     to_int("min_rows", min_rows),
                                     to_int("max_gap", max_gap),
                                     to_int("relearn_rows", relearn_rows) },
                     device);
             }),
             "bins"_a,
             "train"_a,
             "pfa"_a = 1e-6,
             "looks"_a = 0,
             "min_rows"_a = 2,
             "max_gap"_a = 1,
             "relearn_rows"_a = 10000,
             py::kw_only(),
             "device"_a = "auto");

    py::class_<scanner, hier_block2, std::shared_ptr<scanner>>(
        module,
        "scanner",
        py::multiple_inheritance(),
        "Finds the transmissions in a complex stream, and sends one message on `bursts` "
        "for each.\n\n"
        "The keywords override power_spectrum's and burst_detector's arguments; 0 is "
        "chosen from the rate.")
        .def(py::init([](double samp_rate,
                         double center_freq,
                         const py::object& fft_size,
                         const py::object& average,
                         const py::object& window,
                         const py::object& train,
                         double pfa,
                         const py::object& looks,
                         const py::object& min_rows,
                         const py::object& max_gap,
                         const py::object& relearn_rows,
                         const std::string& device) {
                 return make<scanner>(
                     samp_rate,
                     center_freq,
                     scanner_settings{ to_int("fft_size", fft_size),
                                       to_int("average", average),
                                       to_window("window", window),
                                       to_int("train", train),
                                       pfa,
                                       to_int("looks", looks),
                                       to_int("min_rows", min_rows),
                                       to_int("max_gap", max_gap),
                                       to_int("relearn_rows", relearn_rows) },
                     device);
             }),
             "samp_rate"_a,
             "center_freq"_a = 0.0,
             py::kw_only(),
             "fft_size"_a = 0,
             "average"_a = 1,
             "window"_a = "hann",
             "train"_a = 0,
             "pfa"_a = 1e-6,
             "looks"_a = 0,
             "min_rows"_a = 2,
             "max_gap"_a = 1,
             "relearn_rows"_a = 0,
             "device"_a = "auto")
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
        .def(py::init([](const py::object& vlen,
                         const py::object& duration,
                         const std::string& device) {
                 return make<Block>(
                     to_int("vlen", vlen), to_int("duration", duration), device);
             }),
             "vlen"_a,
             "duration"_a,
             py::kw_only(),
             "device"_a = "auto");
}

void bind_targets(py::module_& module)
{
    py::class_<target_extractor, block, target_extractor::sptr>(
        module,
        "target_extractor",
        py::multiple_inheritance(),
        "Turns cfar_2d's detections into targets: the peaks, in the axes' "
        "units.\n\nexclude lists rectangles (row_lo, row_hi, col_lo, col_hi), also in "
        "those units. spacing is that of the antennas, in wavelengths, for angle_deg.")
        .def(py::init([](double min_snr_db,
                         const py::iterable& exclude,
                         bool drop_sidelobes,
                         double spacing) {
                 std::vector<exclusion> areas;
                 for (const auto& bounds : to_records(
                          "exclude", exclude, 4, "(row_lo, row_hi, col_lo, col_hi)"))
                     areas.push_back({ bounds[0], bounds[1], bounds[2], bounds[3] });
                 return target_extractor::make(
                     min_snr_db, areas, drop_sidelobes, spacing);
             }),
             "min_snr_db"_a = 0.0,
             "exclude"_a = py::list(),
             "drop_sidelobes"_a = true,
             "spacing"_a = 0.5)
        .def("min_snr_db", &target_extractor::min_snr_db)
        .def("set_min_snr_db", &target_extractor::set_min_snr_db, "min_snr_db"_a);
}

void bind_tracker(py::module_& module)
{
    py::class_<tracker, block, tracker::sptr>(
        module,
        "tracker",
        py::multiple_inheritance(),
        "Follows targets in range and velocity, and sends the confirmed tracks.\n\n"
        "confirm is (detections, frames). A track ends after more than drop_after "
        "frames without a detection. max_acceleration is in m/s^2.")
        .def(py::init([](const py::object& confirm,
                         const py::object& drop_after,
                         double max_acceleration) {
                 const auto counts = to_vector<double>("confirm", confirm);
                 if (counts.size() != 2)
                     refuse("confirm", confirm, "be (detections, frames)");
                 return tracker::make({ to_int("confirm[0]", py::float_(counts[0])),
                                        to_int("confirm[1]", py::float_(counts[1])) },
                                      to_int("drop_after", drop_after),
                                      max_acceleration);
             }),
             "confirm"_a = py::make_tuple(3, 5),
             "drop_after"_a = 5,
             "max_acceleration"_a = 20.0);
}

void bind_log(py::module_& module)
{
    py::class_<detection_log, block, detection_log::sptr>(
        module,
        "detection_log",
        py::multiple_inheritance(),
        "Writes one detector's messages to a .csv, .jsonl or .sigmf-meta file.\n\nmode "
        "is 'new', which refuses an existing file, 'append' or 'overwrite'. samp_rate is "
        "for a new SigMF file; 0 takes it from the messages.")
        .def(py::init([](const py::object& path,
                         const py::object& mode,
                         double samp_rate) {
                 return make<detection_log>(
                     py::module_::import("os").attr("fsencode")(path).cast<std::string>(),
                     to_option<log_mode>("mode",
                                         mode,
                                         { { "new", log_mode::create },
                                           { "append", log_mode::append },
                                           { "overwrite", log_mode::overwrite } }),
                     samp_rate);
             }),
             "path"_a,
             "mode"_a = "new",
             py::kw_only(),
             "samp_rate"_a = 0.0)
        .def("error", &detection_log::error, "'', or why writing failed.")
        .def("dropped", &detection_log::dropped, "Records that did not reach the file.");
}

} // namespace

void bind_monitoring(py::module_& module)
{
    bind_spectrum(module);
    bind_bursts(module);
    bind_trend<trend_check_ii>(module, "trend_check_ii");
    bind_trend<trend_check_ff>(module, "trend_check_ff");
    bind_targets(module);
    bind_tracker(module);
    bind_log(module);
}

} // namespace gr::gpudsp::bindings
