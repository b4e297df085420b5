// The quick sample, for kernels that another compiler built or another platform runs: judge FOLDER COMMAND
// It leaves the operands in the folder, has the command (`candidate.cpp`) work there, and checks the results.
#include <cstdlib>
#include <iostream>

#include "tools/accuracy/exchange.hpp"
#include "tools/accuracy/measure.hpp"
#include "tools/accuracy/op_table.hpp"

int main(int count, char** words) {
  using namespace accuracy;
  if (count != 3) return EXIT_FAILURE;
  const std::filesystem::path folder = words[1];
  std::filesystem::create_directories(folder);
  std::vector<kernel_set> sets{{float_format, false, {}}, {double_format, false, {}}};
  for (kernel_set& set : sets) {
    for_each_op([&]<class Row>(const Row& row) {
      const sample operands = sample_for(row, Row::arity, set.format, quick_count);
      write_values(file_of(folder, set.format, row.name, "x"), operands.x);
      write_values(file_of(folder, set.format, row.name, "y"), operands.y);
      const std::filesystem::path results = file_of(folder, set.format, row.name, "result");
      std::filesystem::remove(results);
      set.kernels[row.name] = [=](const sample&, const vkx::device&) { return read_values(results); };
    });
  }
  if (std::system((std::string(words[2]) + " '" + words[1] + "'").c_str()) != 0) return EXIT_FAILURE;

  bool passes = true;
  for (kernel_set& set : sets) {
    set.is_fast_math = read_values(folder / "fast-math").at(0) != 0;
    for (const finding& found : measure({on_device(set, vkx::cpu())}, quick_count)) {
      if (!found.passes()) std::cout << found.text() << '\n';
      passes = passes && found.passes();
    }
  }
  return passes ? EXIT_SUCCESS : EXIT_FAILURE;
}
