// The model fit with its samples shared among MPI ranks: mpirun -n 2 fit_model_sharded
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>
#include <mpi.h>

#include <iostream>
#include <vector>
#include <vkx/vkx.hpp>

#include "../model.hpp"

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

std::vector<float> fit(MPI_Comm team, const vkx::device& dev) {
  constexpr std::int64_t samples = 1001;
  const place own(team);
  const vkx::range shard{samples * own.rank / own.ranks, samples * (own.rank + 1) / own.ranks};
  const auto x = vkx::linspace<float>(-2, 2, samples, dev).slice(shard);
  const auto noise = vkx::random::normal<float>({samples}, 1, dev).slice(shard);  // computes only this shard
  const vkx::tensor<float> measured =
      example::model(vkx::from_host({2.0F, 1.5F, -0.5F}, dev), x) + 0.1F * noise;
  const auto loss = [&](auto p) { return vkx::square(example::model(p, x) - measured) / samples; };

  const auto parameters = vkx::from_host({1.0F, 1.0F, 0.0F}, dev);
  example::adam optimiser(parameters);
  for (int step = 0; step < 300; ++step) {
    std::vector<float> gradient = std::get<0>(vkx::grad(loss, parameters)).to_vector();
    MPI_Allreduce(MPI_IN_PLACE, gradient.data(), static_cast<int>(gradient.size()), MPI_FLOAT, MPI_SUM, team);
    optimiser.step(vkx::from_host(gradient, dev));
  }
  return parameters.to_vector();
}

}  // namespace

TEST_CASE("all the ranks together find what one finds alone") {
  const vkx::device dev = own_device();
  const std::vector<float> together = fit(MPI_COMM_WORLD, dev);
  const std::vector<float> alone = fit(MPI_COMM_SELF, dev);
  const place own(MPI_COMM_WORLD);
  std::cout << "rank " << own.rank << " of " << own.ranks << " on " << dev
            << ": a, w, b = " << vkx::from_host(together, vkx::cpu()) << '\n';
  for (std::size_t i = 0; i < alone.size(); ++i) CHECK(std::abs(together[i] - alone[i]) < 1e-5);
  CHECK(std::abs(together[1] - 1.5) < 0.05);
}

int main(int argc, char** argv) {
  int provided = 0;
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &provided);  // vkx has threads, which never call MPI
  const int status = doctest::Context(argc, argv).run();
  MPI_Finalize();
  return status;
}
