// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/burst_cells.h"

namespace gr::gpudsp {

void judge_rows_cpu(const burst_job& job, dev::stream& stream)
{
    stream.call([job] {
        for (int row = 0; row < job.rows; ++row) {
            for (int bin = 0; bin < job.bins; ++bin)
                job.judge(row, bin);
            for (int bin = 0; bin < job.bins; ++bin)
                job.learn(row, bin);
        }
    });
}

} // namespace gr::gpudsp
