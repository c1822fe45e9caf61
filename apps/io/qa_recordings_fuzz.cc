// SPDX-License-Identifier: GPL-3.0-or-later

// Damaged recordings are read or refused, and whatever is read can be written again.

#include "io/recorder.h"
#include "io/sound/sound_losses.h"
#include <cppunit/extensions/HelperMacros.h>
#include <filesystem>
#include <fstream>
#include <random>

namespace gr::gpudsp {

using namespace io;

class qa_recordings_fuzz : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_recordings_fuzz);
    CPPUNIT_TEST(wav);
    CPPUNIT_TEST(au);
    CPPUNIT_TEST(ogg_pages);
    CPPUNIT_TEST(npy);
    CPPUNIT_TEST(sigmf);
    CPPUNIT_TEST_SUITE_END();

public:
    void setUp() override
    {
        d_folder = std::filesystem::temp_directory_path() / "qa_recordings.XXXXXX";
        CPPUNIT_ASSERT(mkdtemp(d_folder.data()));
    }

    void tearDown() override { std::filesystem::remove_all(d_folder); }

private:
    static constexpr std::size_t frames = 20;
    static void ignore(const std::string& /*warning*/) {}

    void wav()
    {
        fuzz(record("in.wav"));
        fuzz(record("in.rf64"));
    }

    void au() { fuzz(record("in.au")); }

    // Not through libsndfile, which refuses nearly all of these first, and leaks as it
    // does.
    void ogg_pages()
    {
        fuzz(record("in.ogg"), [](const std::string& path) {
            input_file file(path);
            if (const auto loss = find_ogg_loss(file))
                file.fail(*loss);
        });
    }

    void npy() { fuzz(record("in.npy")); }

    void sigmf()
    {
        const std::string path = record("in.sigmf-meta");
        std::ofstream(path)
            << R"({"global": {"core:datatype": "ci16_be", "core:offset": 2,
            "core:num_channels": 2, "core:trailing_bytes": 4, "core:sample_rate": 8000},
            "captures": [{"core:sample_start": 2, "core:header_bytes": 4},
              {"core:sample_start": 9, "core:header_bytes": 8, "core:frequency": 1e9}],
            "annotations": [{"core:sample_start": 3, "core:sample_count": 4}]})";
        fuzz(path);
    }

    std::string record(const std::string& name) const
    {
        recorder_settings settings;
        settings.path = d_folder + "/" + name;
        settings.layout = { 2, false, 8000, frames };
        const auto output = make_recorder(settings, ignore);
        output->write(std::vector<float>(2 * frames, 0.25).data(), frames);
        output->finish();
        return settings.path;
    }

    void copy(const std::string& path) const
    {
        const auto input = open_recording(path, {}, ignore);
        const auto output = make_recorder({ d_folder + "/out.sigmf-meta",
                                            input->layout,
                                            {},
                                            false,
                                            { input->origin, 3, 1, 2 } },
                                          ignore);
        std::vector<float> samples(7 * input->layout.frame_floats());
        std::uint64_t total = 0;
        for (std::size_t got = 0; (got = input->read(samples.data(), 7)) > 0;
             total += got)
            output->write(samples.data(), got);
        CPPUNIT_ASSERT(total <= input->layout.frames.value_or(total));
        output->finish();
        std::filesystem::remove(d_folder + "/out.sigmf-meta");
        std::filesystem::remove(d_folder + "/out.sigmf-data");
    }

    void fuzz(const std::string& path)
    {
        fuzz(path, [this](const std::string& damaged) { copy(damaged); });
    }

    void fuzz(const std::string& path,
              const std::function<void(const std::string&)>& read)
    {
        const char* wanted = std::getenv("GPUDSP_FUZZ_ROUNDS");
        const int rounds = wanted ? std::stoi(wanted) : 1000;
        std::ifstream file(path);
        const std::string whole(std::istreambuf_iterator<char>(file), {});
        const std::string likely("\0\0\1\xff\xff\x7f"
                                 "0123456789-e\"[{",
                                 21);

        int refused = 0;
        for (int round = 0; round < rounds; ++round) {
            std::string bytes = whole;
            for (auto changes = 1 + d_random() % 3; changes > 0 && !bytes.empty();
                 --changes) {
                const std::size_t at = d_random() % bytes.size();
                const char byte = likely[d_random() % likely.size()];
                const auto kind = d_random() % 16;
                if (kind == 0)
                    bytes.resize(at);
                else
                    bytes.replace(
                        at, kind % 4 + 1, kind < 12 ? kind % 4 + 1 : kind, byte);
            }
            std::filesystem::remove(path);
            std::ofstream(path) << bytes;
            try {
                read(path);
            } catch (const std::runtime_error& problem) {
                CPPUNIT_ASSERT_MESSAGE(
                    problem.what(),
                    std::string(problem.what()).find(d_folder + "/in.") == 0);
                ++refused;
            }
        }
        CPPUNIT_ASSERT(refused > 0 && refused < rounds);
    }

    std::string d_folder;
    std::mt19937 d_random{ 1 };
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_recordings_fuzz);

} // namespace gr::gpudsp
