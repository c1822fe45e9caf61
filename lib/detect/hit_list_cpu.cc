// SPDX-License-Identifier: GPL-3.0-or-later

#include "detect/describe_hit.h"
#include <algorithm>

namespace gr::gpudsp {
namespace {

class lone_thread
{
public:
    template <class Action>
    static void visit(const cfar_rectangle& part, Action action)
    {
        for (int down = part.top; down < part.top + part.height; ++down)
            for (int right = part.left; right < part.left + part.width; ++right)
                action(down, right);
    }

    template <class T>
    static T sum(T value)
    {
        return value;
    }

    template <class Visit>
    float select(Visit visit, int rank)
    {
        d_cells.clear();
        visit([this](float cell) {
            d_cells.push_back(std::isnan(cell) ? INFINITY : cell);
        });
        std::nth_element(d_cells.begin(), d_cells.begin() + (rank - 1), d_cells.end());
        return d_cells[rank - 1];
    }

private:
    std::vector<float> d_cells;
};

class cpu_list final : public hit_list
{
public:
    void collect(const cfar_job& job, hit_origin origin, dev::stream& stream) override
    {
        stream.call([this, job, origin] {
            const auto cells = static_cast<int>(job.place(job.frames, 0, job.first_col));
            for (int place = 0; place < cells; ++place)
                if (job.verdict[place] > 0)
                    d_hits.push_back(describe(d_thread, job, place, origin));
        });
    }

    void rank(int frames, std::size_t maximum, ranked_hits& result) override
    {
        const auto precedes = [](const detection& a, const detection& b) {
            return priority_of(a) != priority_of(b) ? priority_of(a) < priority_of(b)
                                                    : is_stronger(a, b);
        };
        result.counts.assign(frames, 0);
        result.hits.clear();
        for (const detection& hit : d_hits)
            ++result.counts[hit.frame];

        auto first = d_hits.begin(); // They were collected frame after frame.
        for (const unsigned count : result.counts) {
            const auto kept = first + static_cast<std::ptrdiff_t>(
                                          std::min<std::size_t>(count, maximum));
            std::nth_element(first, kept, first + count, precedes);
            std::sort(first, kept, precedes);
            result.hits.insert(result.hits.end(), first, kept);
            first += count;
        }
        d_hits.clear();
    }

private:
    lone_thread d_thread;
    std::vector<detection> d_hits;
};

} // namespace

std::unique_ptr<hit_list> make_hit_list_cpu() { return std::make_unique<cpu_list>(); }

} // namespace gr::gpudsp
