// The same chain in Eigen.
#include <Eigen/Dense>

float chain(int n) {
  const Eigen::ArrayXf x = Eigen::ArrayXf::Constant(n, 1);
  const Eigen::ArrayXf y = Eigen::ArrayXf::Constant(n, 2);
  const Eigen::ArrayXf z = (1.5F * x + 0.25F).tanh() * y.logistic() + x;
  return z[0];
}
