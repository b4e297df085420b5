#include "tests/support/comma_locale.hpp"
#include "tests/support/scratch_file.hpp"
#include "tests/support/test.hpp"

using complex = std::complex<double>;

namespace {

template <class T = double>
vkx::tensor<T> load(const std::string& kind, const std::string& body,
                    const std::string& banner = "%%MatrixMarket matrix ") {
  return vkx::to_dense(
      vkx::load_matrix_market<T>(test::scratch_file().holding(banner + kind + '\n' + body), vkx::cpu()));
}

template <class T>
void check_round_trip(const vkx::tensor<T>& values) {
  const test::scratch_file file;
  const vkx::coo<T> saved({{0, 1234, 1234}, {5, 0, 1}}, values, {2000, 1500});
  vkx::save_matrix_market(file.path, vkx::to_csr(saved));
  const auto loaded = vkx::load_matrix_market<T>(file.path);
  CHECK_EQ(loaded.shape(), saved.shape());
  CHECK_EQ(loaded.device(), values.device());
  CHECK_VALUES(loaded.indices(), 0, 1234, 1234, 5, 0, 1);
  CHECK_EQ(test::values_of(loaded.values()), test::values_of(values));
}

}  // namespace

TEST_CASE("every layout, field and symmetry") {
  CHECK_VALUES(load("coordinate real general", "2 2 3\n1 2 1.5\n2 1 -2\n1 2 1\n"), 0, 2.5, -2, 0);
  CHECK_VALUES(load("coordinate pattern symmetric", "2 2 2\n1 1\n2 1\n"), 1, 1, 1, 0);
  CHECK_VALUES(load("coordinate integer skew-symmetric", "2 2 1\n2 1 7\n"), 0, -7, 7, 0);
  CHECK_VALUES(load<complex>("coordinate complex hermitian", "2 2 1\n2 1 1 2\n"), 0, complex(1, -2),
               complex(1, 2), 0);
  CHECK_VALUES(load("array real general", "2 3\n1\n2\n3\n4\n5\n6\n"), 1, 3, 5, 2, 4, 6);
  CHECK_VALUES(load("array real symmetric", "2 2\n1\n2\n3"), 1, 2, 2, 3);
  CHECK_VALUES(load("array real skew-symmetric", "3 3\n1\n2\n3\n"), 0, -1, -2, 1, 0, -3, 2, 3, 0);
  CHECK_VALUES(load<complex>("array real general", "1 1\n4\n"), 4);
  CHECK_VALUES(load<std::uint64_t>("array integer general", "1 1\n18446744073709551615\n"), UINT64_MAX);
  CHECK_EQ(load("coordinate real general", "0 3 0").shape(), vkx::shape{0, 3});
}

TEST_CASE("files as people save them") {
  CHECK_VALUES(load("Coordinate\tREAL General \r",
                    "%a\r\n\r\n 1 3 3 % b\r\n1\t1\t+1.5D+1\r\n%c\r\n\r\n+1 2.0 -2d-1 \r1 3 inf",
                    "\xEF\xBB\xBF\n  %matrixmarket Matrix "),
               15, -0.2, test::inf);
  CHECK_VALUES(load<float>("array real general", "2 1\n-1e-60\n1e-40\n\n% end"), -0.0F, 1e-40F);
  CHECK_VALUES(load<int>("array real general", "1 1\n1.2e+01\n"), 12);
}

TEST_CASE("exponents past a type's range, and Fortran's without a letter") {
  CHECK_VALUES(
      load("array real general", "5 1\n1e-5000\n-1e-99999999999999999999\n0.15-100\n-0.15+101\n0e5000\n"), 0,
      -0.0, 0.15e-100, -0.15e101, 0);
  CHECK_REFUSES(load("array real general", "1 1\n1e5000\n"), vkx::io_error, "out of range");
  CHECK_REFUSES(load("array real general", "1 1\n1.5-2.5\n"), vkx::io_error, "is not a number");
  CHECK_REFUSES(load<int>("array real general", "1 1\n1e-5000\n"), vkx::io_error, "is not a whole number");
}

TEST_CASE("a number is rounded once, whatever its form") {
  CHECK_VALUES(load<float>("array real general", "5 1\n1.00000005960464478\n.5\n5.\n-Infinity\n0.001E3\n"),
               1 + 0x1p-23F, 0.5, 5, -test::inf, 1);
  CHECK_VALUES(load("array real general", "1 1\n0." + std::string(500, '0') + "125e501"), 1.25);
  for (const std::string word : {"0x10", ".", "-", "1e", "1e+", "1e+-2", "1.2.3", "--1", "in", "e5"})
    CHECK_REFUSES(load("array real general", "1 1\n" + word), vkx::io_error, "is not a number");
}

TEST_CASE("the sum of the entries at one place must fit") {
  const std::string kind = "coordinate integer general";
  const std::string words = "the entries at row 1, column 2 add up to a value that does not fit";
  CHECK_REFUSES(load<std::int8_t>(kind, "1 2 2\n1 2 100\n1 2 100\n"), vkx::io_error, words);
  CHECK_REFUSES(load<std::uint64_t>(kind, "1 2 2\n1 2 18446744073709551615\n1 2 1\n"), vkx::io_error, words);
  CHECK_REFUSES(load<std::int64_t>(kind, "1 2 2\n1 2 -9223372036854775808\n1 2 -1\n"), vkx::io_error, words);
  CHECK_REFUSES(load<float>("coordinate real general", "1 2 2\n1 2 3e38\n1 2 3e38\n"), vkx::io_error, words);
  CHECK_VALUES(load<std::int8_t>(kind, "1 2 3\n1 2 100\n1 2 100\n1 2 -90\n"), 0, 110);
}

TEST_CASE("a line may end anywhere in the parts that are read at a time") {
  constexpr int entries = 70'000;
  for (const std::string ending : {"\n", "\r\n", "\r"}) {
    std::string lines;
    for (int i = 0; i < entries; ++i) lines += "1 1 3" + ending;
    for (const std::size_t padding : {0, 1, 2, 3, 4, 5, 6, 600'000}) {
      const auto file = [&](int promised, const char* last_line) {
        return vkx::detail::join(
            {"%", std::string(padding, 'x'), ending, "1 1 ", promised, ending, lines, last_line});
      };
      CHECK_VALUES(load("coordinate real general", file(entries, "")), 3 * entries);
      CHECK_REFUSES(load("coordinate real general", file(entries + 1, "1 2 3")), vkx::io_error,
                    "line 70004: the column");
    }
  }
}

TEST_CASE("a malformed file names its line") {
  const auto refuses = [](const std::string& kind, const std::string& body, const std::string& words) {
    CHECK_REFUSES(load(kind, body), vkx::io_error, words);
  };
  const std::string usual = "coordinate real general";
  refuses("coordinate real", "", "line 1: expected general, symmetric");
  refuses("sparse real general", "", "line 1: expected coordinate or array, not 'sparse'");
  refuses("array pattern general", "1 1\n", "line 1: an array cannot be a pattern");
  refuses(usual, "", "line 2: the number of rows is missing");
  refuses(usual, "-1 2 0\n", "line 2: the number of rows, -1, is out of range");
  refuses("coordinate real symmetric", "1 2 0\n", "line 2: a matrix with a symmetry must be square");
  refuses(usual, "2 2 99999999999999\n1 1 1\n", "line 2: the header promises 99999999999999 entries");
  refuses("array real general", "9999999999 9999999999\n", "line 2: the array's size overflows");
  refuses(usual, "2 2 2\n1 1 1.000000\n", "line 4: the file ends after 1 of its 2 entries");
  refuses(usual, "2 2 1\n1 1 1\n%\n2 2 1\n", "line 5: there are more entries");
  refuses(usual, "2 2 1\r\n\r\n0 1 1\r\n", "line 4: the row, 0, is not between 1 and 2");
  refuses(usual, "2 2 1\n1 1.5 1\n", "line 3: the column '1.5' is not a whole number");
  refuses(usual, "2 2 1\n1 1 1,5\n", "line 3: the value '1,5' is not a number");
  refuses(usual, "2 2 1\n1 1 1e999\n", "line 3: the value '1e999' is out of range for float64");
  refuses(usual, "2 2 1\n1 1    \n1\n", "line 3: the value is missing");
  refuses(usual, "2 2 1\n1 1 1 0\n", "line 3: unexpected '0'");
  refuses("coordinate real skew-symmetric", "2 2 1\n1 1 3\n", "line 3: a skew-symmetric matrix has zeros");
  refuses("coordinate complex general", "1 1 1\n1 1 1 0\n", "the values are complex");
  CHECK_REFUSES(load(usual, "", "1 1 1 "), vkx::io_error, "line 1: expected the banner");
  CHECK_REFUSES(load<int>("array integer general", "1 1\n3000000000"), vkx::io_error,
                "line 3: the value 3000000000 does not fit int32");
  CHECK_REFUSES(vkx::load_matrix_market<double>("no such file"), vkx::io_error, "'no such file'");
}

DEVICE_TEST("what is written reads back bit for bit, under any locale") {
  const test::comma_locale foreign;
  check_round_trip<float>({0.1F, -0.0F, 1e-45F});
  check_round_trip<double>({1234.5678901234567, -test::inf, test::nan});
  check_round_trip<complex>({complex(1.0 / 3, -0.0), complex(5e-324, -1.7976931348623157e308), 0});
  check_round_trip<std::uint64_t>({UINT64_MAX, 0, 1000});
}
