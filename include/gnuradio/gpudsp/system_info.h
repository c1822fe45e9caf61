// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <gnuradio/gpudsp/api.h>
#include <cstddef>
#include <string>
#include <vector>

namespace gr::gpudsp {

GPUDSP_API std::string version();

struct gpu_info {
    std::string device;     //!< "cuda:N".
    std::string model;      //!< The maker's name for it.
    int architecture = 0;   //!< 90 for sm_90.
    std::size_t memory = 0; //!< Bytes.
    std::string problem;    //!< Why it cannot be used; empty if it can.
};

//! How the module was built, and the GPUs that it sees.
struct system_info {
    std::string cuda_version;       //!< Of the toolkit; empty if built without.
    std::string cuda_architectures; //!< As given to CMake.
    std::string driver_version;     //!< The newest CUDA that the driver runs.
    std::vector<gpu_info> gpus;
    std::string problem; //!< Why there are no GPUs; empty if there are.
};

GPUDSP_API system_info query_system();

//! The device that "auto" stands for, and why.
struct device_choice {
    std::string device;
    std::string reason;
};

GPUDSP_API device_choice automatic_device();

} // namespace gr::gpudsp
