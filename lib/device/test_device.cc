// SPDX-License-Identifier: GPL-3.0-or-later

#include "device/test_device.h"
#include "device/devices.h"
#include <array>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <stdexcept>

namespace gr::gpudsp::dev::test {
namespace {

constexpr int poison = 0xFF; // As a float, a NaN.
constexpr std::size_t capacity = std::size_t{ 2 } << 30;

//! What the test devices share: who owns which memory, and what is to fail.
class ledger
{
public:
    static ledger& instance()
    {
        static auto* const only = new ledger;
        return *only;
    }

    //! Counts an attempt, and tells whether it succeeds.
    bool attempt(action what)
    {
        const std::lock_guard lock(d_mutex);
        auto& tally = d_tallies[what];
        const std::uint64_t number = tally.attempts++;
        return number < tally.first_failure ||
               number - tally.first_failure >= tally.times;
    }

    void fail(action what, std::uint64_t skip, std::uint64_t times)
    {
        const std::lock_guard lock(d_mutex);
        auto& tally = d_tallies[what];
        tally.first_failure = tally.attempts + skip;
        tally.times = times;
    }

    void heal()
    {
        const std::lock_guard lock(d_mutex);
        for (auto& entry : d_tallies)
            entry.second.times = 0;
    }

    std::uint64_t attempts(action what)
    {
        const std::lock_guard lock(d_mutex);
        return d_tallies[what].attempts;
    }

    //! Records memory of \p owner, or pinned host memory if that is null.
    memory enter(void* start, std::size_t bytes, const device* owner, memory backing)
    {
        const std::lock_guard lock(d_mutex);
        const bool is_new =
            d_regions.emplace(address(start), region{ bytes, owner, std::move(backing) })
                .second;
        if (!is_new)
            throw std::logic_error("test device: memory was pinned twice");
        return { start, [this](void* p) {
                    const std::lock_guard erasing(d_mutex);
                    d_regions.erase(address(p));
                } };
    }

    residence locate(const void* start, std::size_t bytes, const device* viewer)
    {
        const std::lock_guard lock(d_mutex);
        auto found = d_regions.upper_bound(address(start));
        if (found == d_regions.begin())
            return residence::pageable;
        const auto& [first, extent] = *--found;
        if (address(start) + bytes > first + extent.bytes)
            return residence::pageable;
        if (!extent.owner)
            return residence::pinned;
        return extent.owner == viewer ? residence::device : residence::other_device;
    }

    std::size_t size()
    {
        const std::lock_guard lock(d_mutex);
        return d_regions.size();
    }

private:
    struct record {
        std::uint64_t attempts = 0, first_failure = 0, times = 0;
    };
    struct region {
        std::size_t bytes;
        const device* owner;
        memory backing;
    };

    static std::uintptr_t address(const void* p)
    {
        return reinterpret_cast<std::uintptr_t>(p);
    }

    std::mutex d_mutex;
    std::map<action, record> d_tallies;
    std::map<std::uintptr_t, region> d_regions;
};

void attempt(action what, const std::string& description)
{
    if (!ledger::instance().attempt(what))
        throw std::runtime_error("test device: " + description + " failed on request");
}

class deferred_stream final : public stream
{
public:
    explicit deferred_stream(const device& owner) : d_owner(owner) {}

    void upload(void* to, const void* from, std::size_t bytes) override
    {
        attempt(action::upload, "upload");
        enqueue_copy(to, true, from, false, bytes);
    }

    void download(void* to, const void* from, std::size_t bytes) override
    {
        attempt(action::download, "download");
        enqueue_copy(to, false, from, true, bytes);
    }

    void copy(void* to, const void* from, std::size_t bytes) override
    {
        attempt(action::copy, "copy");
        enqueue_copy(to, true, from, true, bytes);
    }

    void zero(void* to, std::size_t bytes) override
    {
        attempt(action::zero, "zeroing");
        defer([=] {
            expect(to, bytes, true);
            cpu_device().make_stream()->zero(to, bytes);
        });
    }

    void mark() override { d_mark = d_done + d_tasks.size(); }

    void follow(stream& other) override
    {
        auto* leader = &dynamic_cast<deferred_stream&>(other);
        defer([leader, mark = leader->d_mark] { leader->run_to(mark); });
    }

    void synchronize() override
    {
        run_to(d_done + d_tasks.size());
        attempt(action::synchronize, "waiting");
    }

private:
    bool is_immediate() const override { return false; }
    void defer(std::function<void()>&& task) override
    {
        d_tasks.push_back(std::move(task));
    }

    void run_to(std::uint64_t count)
    {
        while (d_done < count) {
            const auto task = std::move(d_tasks.front());
            d_tasks.pop_front();
            ++d_done;
            task();
        }
    }

    void expect(const void* start, std::size_t bytes, bool on_device) const
    {
        const residence where = ledger::instance().locate(start, bytes, &d_owner);
        const bool on_host = where == residence::pageable || where == residence::pinned;
        if (bytes > 0 && (on_device ? where != residence::device : !on_host))
            throw std::logic_error(
                "test device: a copy left the memory it was meant for");
    }

    void enqueue_copy(
        void* to, bool to_device, const void* from, bool from_device, std::size_t bytes)
    {
        defer([=] {
            expect(to, bytes, to_device);
            expect(from, bytes, from_device);
            cpu_device().make_stream()->copy(to, from, bytes);
        });
    }

    const device& d_owner;
    std::deque<std::function<void()>> d_tasks;
    std::uint64_t d_done = 0;
    std::uint64_t d_mark = 0;
};

class pretend_gpu final : public device
{
public:
    explicit pretend_gpu(int index) : d_index(index) {}

    std::string name() const override { return "test:" + std::to_string(d_index); }
    backend code() const override { return backend::cpu; }

    std::unique_ptr<stream> make_stream() override
    {
        attempt(action::make_stream, "creating a stream");
        return std::make_unique<deferred_stream>(*this);
    }

    memory allocate(std::size_t bytes) override
    {
        attempt(action::allocate, "allocation");
        require_memory(*this, bytes, "an allocation");
        return poisoned(bytes, this);
    }

    memory allocate_pinned(std::size_t bytes) override
    {
        attempt(action::allocate_pinned, "pinned allocation");
        return poisoned(bytes, nullptr);
    }

    memory pin(void* host, std::size_t bytes) override
    {
        auto& book = ledger::instance();
        return book.attempt(action::pin) ? book.enter(host, bytes, nullptr, {})
                                         : memory{};
    }

    residence locate(const void* pointer) override
    {
        return ledger::instance().locate(pointer, 1, this);
    }

    std::size_t free_memory() override { return capacity; }

private:
    static memory poisoned(std::size_t bytes, const device* owner)
    {
        memory backing = cpu_device().allocate(bytes);
        void* start = std::memset(backing.get(), poison, bytes);
        return ledger::instance().enter(start, bytes, owner, std::move(backing));
    }

    const int d_index;
};

} // namespace

device& test_device(int index)
{
    static auto* const gpus =
        new std::array<pretend_gpu, device_count>{ pretend_gpu(0), pretend_gpu(1) };
    return gpus->at(index);
}

void fail(action what, std::uint64_t skip, std::uint64_t times)
{
    ledger::instance().fail(what, skip, times);
}

void heal() { ledger::instance().heal(); }

std::uint64_t attempts(action what) { return ledger::instance().attempts(what); }

std::size_t live_resources() { return ledger::instance().size(); }

} // namespace gr::gpudsp::dev::test
