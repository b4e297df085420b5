// The classifier, trained with its samples shared among MPI ranks: mpirun -n 2 fit_model_sharded
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <mpi.h>

#include <iostream>
#include <vector>
#include <vkx/vkx.hpp>

#include "../adam.hpp"
#include "../classifier.hpp"

namespace {

struct place {
  int rank = 0;
  int ranks = 0;

  explicit place(MPI_Comm team) {
    MPI_Comm_rank(team, &rank);
    MPI_Comm_size(team, &ranks);
  }
};

/// The ranks on one machine take turns among its devices of the default one's model.
vkx::device own_device() {
  MPI_Comm machine = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &machine);
  const auto turn = static_cast<std::size_t>(place(machine).rank);
  MPI_Comm_free(&machine);
  std::vector<vkx::device> alike = vkx::devices();
  std::erase_if(alike, [](const vkx::device& each) { return each.name() != vkx::default_device().name(); });
  return alike[turn % alike.size()];
}

example::tensors fit(MPI_Comm team, const vkx::device& dev, int steps) {
  constexpr int count = 601;
  const place own(team);
  const example::samples shard =
      example::spirals(count, 10, dev)
          .part({count * own.rank / own.ranks, count * (own.rank + 1) / own.ranks});
  const auto loss = [&](const std::vector<example::value>& all) {
    return example::total_loss(shard, all) / count;
  };

  example::tensors parameters = example::initial_parameters(dev);
  std::vector<example::adam> optimisers(parameters.begin(), parameters.end());
  for (int step = 0; step < steps; ++step) {
    const auto [slopes] = vkx::grad(loss, parameters);
    for (std::size_t i = 0; i < slopes.size(); ++i) {
      std::vector<float> sum = slopes[i].to_vector();
      MPI_Allreduce(MPI_IN_PLACE, sum.data(), static_cast<int>(sum.size()), MPI_FLOAT, MPI_SUM, team);
      optimisers[i].step(vkx::from_host(sum, slopes[i].shape(), dev));
    }
  }
  return parameters;
}

}  // namespace

TEST_CASE("all the ranks together take the steps that one takes alone") {
  const vkx::device dev = own_device();
  const example::tensors together = fit(MPI_COMM_WORLD, dev, 3);
  const example::tensors alone = fit(MPI_COMM_SELF, dev, 3);
  for (std::size_t i = 0; i < alone.size(); ++i)
    CHECK_LT(vkx::max(vkx::abs(together[i] - alone[i])).item(), 1e-3);
}

TEST_CASE("together they learn the spirals") {
  const vkx::device dev = own_device();
  const double accuracy = example::accuracy(example::spirals(300, 20, dev), fit(MPI_COMM_WORLD, dev, 80));
  const place own(MPI_COMM_WORLD);
  std::cout << "rank " << own.rank << " of " << own.ranks << " on " << dev << ": held-out accuracy "
            << accuracy << '\n';
  CHECK_GT(accuracy, 0.97);
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);  // vkx has threads, which never call MPI
  const int status = doctest::Context(argc, argv).run();
  MPI_Finalize();
  return status;
}
