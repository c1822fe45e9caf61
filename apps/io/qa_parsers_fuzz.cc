// SPDX-License-Identifier: GPL-3.0-or-later

// Spoilt files must be read or refused by name, and nothing else. GPUDSP_TEST_SEED and
// GPUDSP_FUZZ_ROUNDS give other and longer runs.

#include "io/tap_file.h"
#include "io/text/text.h"
#include <cppunit/extensions/HelperMacros.h>
#include <filesystem>
#include <fstream>
#include <random>

namespace gr::gpudsp {
namespace {

using namespace std::string_literals;

unsigned long setting(const char* name, unsigned long otherwise)
{
    const char* text = std::getenv(name);
    return text ? std::stoul(text) : otherwise;
}

std::vector<std::string> text_seeds()
{
    return { "0.25\n-0.5\n1e-1\n",
             "\xef\xbb\xbfTitle\r\n\r\nn;h\r\n0;0,25\r\n1;-0,5\r\n2;0,1\r\n;\r\n",
             "Map\n;1;2;3\n0,5;1;2;#N/A\n",
             ",time,I,Q\n0,0.5,1,2\n1,0.6,3,4\n",
             "t,0,1,2,3,4,5,6,7\n1,2,4,1,2,4,1,2,4\n",
             "# re im\n1 2\n3 4\n",
             ",0,1\n0,1.5,2\n1,3,4\n2,5,6\n",
             "\"0,25\",\"0,5\"\n\"1,5\",\"2\"\n",
             "h = [1 + 2i, 3 - 4i, ...\n 5]; % three\n",
             "array([[1. +2.j, 3.5-1.j],\n [0. +0.j, 1. +1.j]], dtype=complex64)",
             "float h[3] = { /* a */ 0.25f, // b\n 0.5f };",
             " (1.0e+00+2.0e+00j)\t(3-4j)\n",
             "restype,fir\nfs,32000.0\nntaps,3\ntaps,0.25,-0.5,0.1\n" };
}

std::vector<std::string> npy_seeds()
{
    const auto array = [](const char* type, const char* order, const char* shape) {
        const std::string dictionary = fmt::format(
            "{{'descr': '{}', 'fortran_order': {}, 'shape': {}, }}", type, order, shape);
        return "\x93NUMPY\1\0\x76\0"s + fmt::format("{:<117}\n", dictionary) +
               std::string(96, '\x3f');
    };
    return { array("<f4", "False", "(24,)"),
             array(">c16", "False", "(1, 6)"),
             array("<i2", "False", "(2, 3, 8)"),
             array("<f4", "True ", "(2, 3, 4)") };
}

} // namespace

class qa_parsers_fuzz : public CppUnit::TestFixture
{
    CPPUNIT_TEST_SUITE(qa_parsers_fuzz);
    CPPUNIT_TEST(spoilt_text);
    CPPUNIT_TEST(spoilt_coe);
    CPPUNIT_TEST(spoilt_npy);
    CPPUNIT_TEST_SUITE_END();

public:
    void setUp() override
    {
        d_folder = std::filesystem::temp_directory_path() / "gpudsp_fuzz_XXXXXX";
        CPPUNIT_ASSERT(mkdtemp(d_folder.data()));
    }

    void tearDown() override { std::filesystem::remove_all(d_folder); }

private:
    void spoilt_text() { fuzz(d_folder + "/a.csv", text_seeds()); }
    void spoilt_coe()
    {
        fuzz(d_folder + "/a.coe",
             { "; low-pass\nradix=10;\ncoefdata=\n-3,\n12, 7;\n",
               "Radix = 16;\nCoefficient_Width = 8;\nCoefData = ff,\n0c,\n07;" });
    }
    void spoilt_npy() { fuzz(d_folder + "/a.npy", npy_seeds()); }

    void fuzz(const std::string& path, const std::vector<std::string>& seeds)
    {
        const std::size_t rounds = setting("GPUDSP_FUZZ_ROUNDS", 7000);
        std::size_t accepted = 0;
        for (std::size_t round = 0; round < rounds; ++round) {
            std::string bytes = seeds[below(seeds.size())];
            for (std::size_t left = 1 + below(4); left > 0; --left)
                mutate(bytes, seeds[below(seeds.size())]);
            std::filesystem::remove(path); // Truncating would make ext4 flush it.
            std::ofstream(path, std::ios::binary) << bytes;

            for (const auto read : { check_taps, check_matrix }) {
                try {
                    read(path, bytes.size());
                    ++accepted;
                } catch (const std::runtime_error& refusal) {
                    CPPUNIT_ASSERT_MESSAGE(refusal.what() + bytes,
                                           std::string(refusal.what()).find(path) == 0);
                }
            }
        }
        // Both outcomes are common, so the mutations neither miss nor only destroy.
        CPPUNIT_ASSERT(accepted > rounds / 20 && 2 * rounds - accepted > rounds / 20);
    }

    static void check_taps(const std::string& path, std::size_t bytes)
    {
        const io::tap_list list = io::read_taps(path, "", [](const std::string&) {});
        CPPUNIT_ASSERT(!list.taps.empty() && list.taps.size() <= bytes);
        for (const std::complex<float> tap : list.taps)
            CPPUNIT_ASSERT(std::isfinite(tap.real()) && std::isfinite(tap.imag()) &&
                           (list.is_complex || tap.imag() == 0));
    }

    static void check_matrix(const std::string& path, std::size_t bytes)
    {
        const io::text_file file(path, [](const std::string&) {});
        const auto table =
            io::read_table(file, { false, { "h" }, { "n", "time" }, 28, "" });
        CPPUNIT_ASSERT(table.values.size() - 1 < bytes);
        CPPUNIT_ASSERT(table.values.size() % table.columns == 0);
    }

    void mutate(std::string& bytes, const std::string& other)
    {
        static const std::vector<std::string> chunks{
            ",", ";", "\t",   " ",    "\n",  "\r",     "\"",     "'",           "[",
            "]", "(", ")",    "=",    "#",   "%",      "/*",     "*/",          "...",
            "+", "-", "j",    ".",    "0",   "nan",    "1e39",   "4294967296",  "\0"s,
            "9", "e", "taps", "True", "<c8", "array(", "dtype=", "\xe2\x88\x92"
        };
        const std::size_t at = below(bytes.size() + 1);
        switch (below(6)) {
        case 0:
            bytes.erase(at, 1 + below(8));
            break;
        case 1:
            bytes.resize(at);
            break;
        case 2:
            bytes.replace(at, 1, 1, static_cast<char>(below(256)));
            break;
        case 3:
            bytes.insert(at, other, below(other.size()), 1 + below(24));
            break;
        default:
            const std::string& chunk = chunks[below(chunks.size())];
            bytes.replace(at, below(2) * chunk.size(), chunk);
        }
    }

    std::size_t below(std::size_t end) { return d_random() % end; }

    std::mt19937_64 d_random{ setting("GPUDSP_TEST_SEED", 1) };
    std::string d_folder;
};

CPPUNIT_TEST_SUITE_REGISTRATION(qa_parsers_fuzz);

} // namespace gr::gpudsp
