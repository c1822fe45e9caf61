// SPDX-License-Identifier: GPL-3.0-or-later

#pragma once

#include "arguments.h"
#include "runtime/handover.h"
#include <gnuradio/gpudsp/device.h>
#include <complex>

namespace gr::gpudsp {

//! A matrix that the user may replace while an operation computes with it.
template <class T>
class weights
{
public:
    using matrix = std::vector<std::vector<T>>;

    struct on_device {
        dev::array<T> values; //!< Row after row.
        int rows, cols;
    };

    //! \p name is the argument's, for errors.
    weights(dev::device& device, std::string name, int maximum, const matrix& first)
        : d_device(device), d_name(std::move(name)), d_max(maximum)
    {
        set(first);
        refresh();
    }

    matrix get() const
    {
        const std::lock_guard lock(d_mutex);
        return d_latest;
    }

    //! On any thread.
    void set(const matrix& rows)
    {
        dev::array<T> values(d_device, flattened(rows));
        const std::lock_guard lock(d_mutex);
        d_current.post(
            on_device{ std::move(values), int(rows.size()), int(rows[0].size()) });
        d_latest = rows;
    }

    // For the thread that computes.
    bool refresh() { return d_current.refresh(); }
    const on_device& current() const { return *d_current; }

private:
    std::vector<T> flattened(const matrix& rows) const
    {
        const std::size_t cols = rows.empty() ? 0 : rows[0].size();
        require_range("the size of " + d_name, rows.size() * cols, 1, d_max);
        std::vector<T> values;
        for (const std::vector<T>& row : rows) {
            require(row.size() == cols,
                    "the length of a row of " + d_name,
                    row.size(),
                    fmt::format("be {}, as the first row's", cols));
            require_all_finite(fmt::format("{}[{}]", d_name, values.size() / cols), row);
            values.insert(values.end(), row.begin(), row.end());
        }
        return values;
    }

    dev::device& d_device;
    const std::string d_name;
    const int d_max;
    mutable std::mutex d_mutex;
    matrix d_latest;
    runtime::handover<on_device> d_current;
};

} // namespace gr::gpudsp
