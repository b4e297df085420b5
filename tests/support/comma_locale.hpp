// A global locale that writes 1234.5 as "1.234,5", for as long as the object lives.
#pragma once

#include <locale>
#include <string>

namespace test {

class comma_locale {
 public:
  comma_locale() : old_(std::locale::global(std::locale(std::locale::classic(), new punctuation))) {}
  comma_locale(const comma_locale&) = delete;
  comma_locale& operator=(const comma_locale&) = delete;
  ~comma_locale() { std::locale::global(old_); }

 private:
  struct punctuation : std::numpunct<char> {
    char do_decimal_point() const override { return ','; }
    char do_thousands_sep() const override { return '.'; }
    std::string do_grouping() const override { return "\3"; }
  };

  std::locale old_;
};

}  // namespace test
