// Trains a classifier with Adam on every device, and tries it on points that it has not seen.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include "classifier.hpp"

#include <doctest/doctest.h>

#include <iostream>
#include <vector>

#include "adam.hpp"

TEST_CASE("the classifier is right on held-out points") {
  constexpr int count = 600;
  for (const vkx::device& dev : vkx::devices()) {
    const example::samples training = example::spirals(count, 10, dev);
    const example::samples held_out = example::spirals(count / 2, 20, dev);
    const example::tensors parameters = example::initial_parameters(dev);
    std::vector<example::adam> optimisers(parameters.begin(), parameters.end());
    const auto loss = [&](const std::vector<example::value>& own) {
      return example::total_loss(training, own) / count;
    };

    std::cout << dev.name() << '\n';
    for (int step = 0; step <= 80; ++step) {
      const auto [error, slopes] = vkx::value_and_grad(loss, parameters);
      if (step % 20 == 0)
        std::cout << "  step " << step << ": loss " << error << ", held-out accuracy "
                  << example::accuracy(held_out, parameters) << '\n';
      for (std::size_t i = 0; i < slopes.size(); ++i) optimisers[i].step(slopes[i]);
    }
    CHECK_GT(example::accuracy(held_out, parameters), 0.97);
  }
}
