// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include <dlfcn.h>
#include <stdexcept>
#include <string>

namespace gr::gpudsp::dev {

//! One of CUDA's libraries, loaded when first needed, so that the module runs without it.
class cuda_library
{
public:
    //! \p title is for messages, as in "cuFFT", and \p name for the file, as in "cufft".
    cuda_library(const std::string& title, const std::string& name, int version)
    {
        const std::string file = "lib" + name + ".so." + std::to_string(version);
        for (const std::string& path : { file, GPUDSP_CUDA_LIBRARY_DIR "/" + file })
            if ((d_handle = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL)))
                return;
        throw std::runtime_error("this needs CUDA's " + title + " library: " + dlerror());
    }

protected:
    template <class Function>
    Function* find(const char* name) const
    {
        if (void* function = dlsym(d_handle, name))
            return reinterpret_cast<Function*>(function);
        throw std::runtime_error(dlerror());
    }

private:
    void* d_handle;
};

//! In a class derived from cuda_library, declares a member that points to a function.
#define GPUDSP_IMPORT(member, name) \
    decltype(name)* const member = find<decltype(name)>(#name)

} // namespace gr::gpudsp::dev
