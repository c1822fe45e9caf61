// SPDX-License-Identifier: GPL-3.0-or-later

#include "arguments.h"
#include "device/devices.h"
#include "device/test_device.h"
#include "integers.h"
#include <gnuradio/gpudsp/kernel/memory.h>
#include <gnuradio/logger.h>
#include <gnuradio/prefs.h>
#include <charconv>
#include <mutex>
#include <optional>

namespace gr::gpudsp {
namespace {

struct choice {
    dev::device* device;
    std::string reason;
};

//! N for "FAMILY:N", and 0 for "FAMILY".
std::optional<int> index_in(const std::string& family, const std::string& name)
{
    if (name == family)
        return 0;
    if (name.rfind(family + ":", 0) != 0)
        return {};
    int index = -1;
    const char* end = name.data() + name.size();
    if (std::from_chars(name.data() + family.size() + 1, end, index).ptr != end ||
        index < 0)
        return {};
    return index;
}

//! \p origin is the argument or preference that gave the name.
dev::device& named(const std::string& name, const std::string& origin)
{
    if (name == "cpu")
        return dev::cpu_device();

    // "test" and "test:N" are names only while this preference is on.
    const auto test = index_in("test", name);
    if (test && *test < dev::test::device_count &&
        prefs::singleton()->get_bool("gpudsp", "test_devices", false))
        return dev::test::test_device(*test);

    const auto gpu = index_in("cuda", name);
    require(gpu.has_value(),
            origin,
            '"' + name + '"',
            R"(be "auto", "cpu", "cuda" or "cuda:N")");
    try {
        return dev::cuda_device(*gpu);
    } catch (const std::runtime_error& problem) {
        throw std::runtime_error(
            fmt::format("{} is \"{}\", but {}", origin, name, problem.what()));
    }
}

choice first_usable()
{
    std::string problem;
    int count = 1;
    for (int index = 0; index < count; ++index) {
        try {
            count = dev::count_gpus();
            return { &dev::cuda_device(index), "it is the first usable GPU" };
        } catch (const std::runtime_error& error) {
            problem = error.what();
        }
    }
    return { &dev::cpu_device(), problem };
}

choice automatic()
{
    const std::string preferred =
        prefs::singleton()->get_string("gpudsp", "device", "auto");
    if (preferred != "auto" && !preferred.empty())
        return { &named(preferred, "the preference [gpudsp] device"),
                 "the preference [gpudsp] device names it" };
    static const choice found = first_usable();
    return found;
}

} // namespace

dev::device& dev::select(const std::string& name)
{
    if (name != "auto")
        return named(name, "device");

    const choice chosen = automatic();
    static std::once_flag logged;
    std::call_once(logged, [&] {
        gr::logger("gpudsp").info("using {}: {}", chosen.device->name(), chosen.reason);
    });
    return *chosen.device;
}

void dev::require_memory(device& device, std::size_t bytes, const std::string& purpose)
{
    constexpr std::size_t mebibyte = 1 << 20;
    const std::size_t free = device.free_memory();
    if (bytes > free)
        throw std::runtime_error(
            fmt::format("{} needs {} MiB of memory on {}, which has {} MiB free",
                        purpose,
                        divide_up(bytes, mebibyte),
                        device.name(),
                        free / mebibyte));
}

#ifndef GPUDSP_HAVE_CUDA
static const char* const no_cuda =
    "this build of gr-gpudsp has no CUDA back end; rebuild it with nvcc on PATH";

dev::device& dev::cuda_device(int /*index*/) { throw std::runtime_error(no_cuda); }
int dev::count_gpus() { throw std::runtime_error(no_cuda); }
void dev::describe_cuda(system_info& info) { info.problem = no_cuda; }
#endif

std::shared_ptr<void> kernel::allocate(std::size_t bytes, const std::string& device)
{
    return dev::select(device).allocate_pinned(std::max<std::size_t>(bytes, 1));
}

void kernel::wait_for(const std::string& device, std::uintptr_t stream)
{
    dev::select(device).wait_for(stream);
}

device_choice automatic_device()
{
    const choice chosen = automatic();
    return { chosen.device->name(), chosen.reason };
}

std::string version() { return GPUDSP_VERSION; }

system_info query_system()
{
    system_info info;
    dev::describe_cuda(info);
    return info;
}

} // namespace gr::gpudsp
