// SPDX-License-Identifier: GPL-3.0-or-later

// The C++ side of gpudsp.kernel. The Python side checks the arrays and locks the objects.

#include "bindings.h"
#include <gnuradio/gpudsp/kernel/fir.h>
#include <gnuradio/gpudsp/kernel/memory.h>

namespace gr::gpudsp::bindings {

template <class In, class Out, class Tap>
static void bind_fir(py::module_& module, const char* name)
{
    using fir = kernel::fir<In, Out, Tap>;
    using std::size_t;
    const auto make = [](const std::vector<Tap>& taps,
                         int decimation,
                         int interpolation,
                         double center_freq,
                         double sampling_freq,
                         const std::string& device) {
        require(center_freq == 0 || interpolation == 1,
                "interpolation",
                interpolation,
                "be 1 in a filter with a center_freq");
        require_positive("sampling_freq", sampling_freq);
        return center_freq == 0
                   ? fir(taps, interpolation, decimation, device)
                   : fir(taps, decimation, center_freq, sampling_freq, device);
    };
    const auto push =
        py::overload_cast<const In*, size_t, size_t, Out*, size_t>(&fir::push);
    checked_class<fir>(module, name)
        .init_by(make,
                 "taps"_a,
                 "decimation"_a,
                 "interpolation"_a,
                 "center_freq"_a,
                 "sampling_freq"_a,
                 "device"_a)
        .method("push", push, "x"_a, "rows"_a, "count"_a, "out"_a, "out_stride"_a)
        .def("device", &fir::device)
        .def("output_size", &fir::output_size)
        .def("flush", [](fir& self) {
            return to_numpy(without_gil([&] { return self.flush(); }));
        });
}

static py::array allocate(py::ssize_t bytes, const std::string& device)
{
    using memory = std::shared_ptr<void>;
    auto* held = new memory(without_gil([&] { return kernel::allocate(bytes, device); }));
    const py::capsule owner(held,
                            [](void* block) { delete static_cast<memory*>(block); });
    return py::array(bytes, static_cast<std::uint8_t*>(held->get()), owner);
}

void bind_kernel(py::module_& module)
{
    bind_fir<gr_complex, gr_complex, gr_complex>(module, "_fir_ccc");
    bind_fir<gr_complex, gr_complex, float>(module, "_fir_ccf");
    bind_fir<float, gr_complex, gr_complex>(module, "_fir_fcc");
    bind_fir<float, float, float>(module, "_fir_fff");
    module.def("_allocate", &allocate, "size"_a, "device"_a);
    module.def("_wait_for", &kernel::wait_for, releases_gil());
}

} // namespace gr::gpudsp::bindings
