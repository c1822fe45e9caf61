// SPDX-License-Identifier: GPL-3.0-or-later

// Damaged recordings are read or refused, and whatever is read can be written again.

#include "io/input_file.h"
#include "io/recording.h"
#include <gnuradio/blocks/file_meta_sink.h>
#include <gnuradio/blocks/vector_source.h>
#include <gnuradio/top_block.h>
#include <archive.h>
#include <archive_entry.h>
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
    CPPUNIT_TEST(auxi);
    CPPUNIT_TEST(meta_sink);
    CPPUNIT_TEST(archives);
    CPPUNIT_TEST(names);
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

    void auxi()
    {
        const std::string binary =
            std::string("\xee\7\1\0\4\0\x1f\0", 8) + std::string(32, 1);
        const std::string xml =
            R"(<?xml RadioCenterFreq="7100000" UTCSeconds="1896091200">)";
        for (const std::string& body : { binary, xml }) {
            const std::string path = record("in.wav");
            std::ofstream(path, std::ios::app)
                << "auxi" << static_cast<char>(body.size()) << std::string(3, 0) << body;
            const json metadata = open_recording(path, {}, ignore)->origin.metadata;
            CPPUNIT_ASSERT(metadata.at("captures").at(0).contains("core:frequency"));
            fuzz(path);
            std::filesystem::remove(path);
        }
    }

    void meta_sink()
    {
        const std::string path = d_folder + "/in.dat";
        const auto time = pmt::make_tuple(pmt::from_uint64(1896091200), pmt::mp(0.5));
        std::vector<tag_t> tags(2);
        tags[0].offset = 3, tags[0].key = pmt::mp("rx_freq"),
        tags[0].value = pmt::mp(1e9);
        tags[1].offset = 9, tags[1].key = pmt::mp("rx_time"), tags[1].value = time;
        for (const bool is_detached : { false, true }) {
            const auto top = make_top_block("record");
            const auto sink = blocks::file_meta_sink::make(4,
                                                           path,
                                                           8000,
                                                           1,
                                                           blocks::GR_FILE_FLOAT,
                                                           false,
                                                           8,
                                                           pmt::make_dict(),
                                                           is_detached);
            top->connect(
                blocks::vector_source_f::make(std::vector<float>(frames), false, 1, tags),
                0,
                sink,
                0);
            top->run();
            sink->close();
            fuzz(is_detached ? path + ".hdr" : path, [&](const std::string&) {
                try {
                    copy(path);
                } catch (const std::invalid_argument& unrecognised) {
                    throw std::runtime_error(unrecognised.what());
                }
            });
        }
    }

    void archives()
    {
        const std::string text =
            R"({"global": {"core:datatype": "ci8", "core:extensions": [{"optional": false}]}})";
        const std::string path = d_folder + "/in.sigmf";
        for (const auto format :
             { archive_write_set_format_pax, archive_write_set_format_zip }) {
            archive* writer = archive_write_new();
            format(writer);
            archive_write_open_filename(writer, path.c_str());
            for (const char* name : { "a/a.sigmf-data", "a/a.sigmf-meta" }) {
                archive_entry* entry = archive_entry_new();
                archive_entry_set_pathname(entry, name);
                archive_entry_set_filetype(entry, AE_IFREG);
                archive_entry_set_size(entry, static_cast<la_int64_t>(text.size()));
                archive_write_header(writer, entry);
                archive_write_data(writer, text.data(), text.size());
                archive_entry_free(entry);
            }
            archive_write_free(writer);
            fuzz(path);
        }
    }

    void names()
    {
        const std::string path = d_folder + "/in.txt";
        for (const char* name : { "gqrx_20300131_120000_434000000_1200000_fc.raw",
                                  "g001_868.3M_1000k.cu8" }) {
            std::ofstream(path) << name;
            fuzz(path, [](const std::string& damaged) {
                const input_file file(damaged);
                const auto rate = name_facts::of(file.read_at(0, 255)).rate;
                if (!rate)
                    file.fail("no rate");
                CPPUNIT_ASSERT(*rate > 0 && std::isfinite(*rate));
            });
        }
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
        CPPUNIT_ASSERT_MESSAGE("more samples than the file has bytes", total < 10240);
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
