#include <vkx/eigen.hpp>

#include "tests/support/test.hpp"

CPU_TEST("a matrix is borrowed in either order, whole or in part") {
  Eigen::MatrixXf columns{{1, 2, 3}, {4, 5, 6}};
  const Eigen::Array<float, 2, 3, Eigen::RowMajor> rows = columns;
  CHECK_VALUES(vkx::borrow(columns), 1, 2, 3, 4, 5, 6);
  CHECK_VALUES(vkx::borrow(rows), 1, 2, 3, 4, 5, 6);
  CHECK_VALUES(vkx::borrow(columns.transpose()), 1, 4, 2, 5, 3, 6);
  CHECK_VALUES(vkx::borrow(columns.diagonal()), 1, 5);
  CHECK_VALUES(vkx::borrow(columns.row(1)), 4, 5, 6);
  CHECK_VALUES(vkx::borrow(rows.col(1)), 2, 5);
  CHECK_EQ(vkx::borrow(rows.col(1)).shape(), vkx::shape{2});
  vkx::borrow(columns.rightCols(2)) *= 10;
  CHECK_EQ(columns.sum(), 165);
  CHECK_REFUSES(vkx::borrow(rows) *= 10, vkx::value_error, "read-only");

  Eigen::Vector2<Eigen::half> halves(Eigen::half(1.5F), Eigen::half(-2));
  CHECK_EQ(vkx::borrow(halves)(0), vkx::float16(1.5F));
  const Eigen::MatrixXd none(0, 3);
  CHECK_EQ(vkx::borrow(none).shape(), vkx::shape{0, 3});
}

DEVICE_TEST("a tensor is a map with its strides") {
  const vkx::tensor<double> t = {{1, 2, 3}, {4, 5, 6}};
  if (!dev.is_cpu()) {
    CHECK_REFUSES(vkx::as_eigen(t), vkx::device_error, "as_eigen: the tensor is on");
    return;
  }
  const Eigen::MatrixXd expected{{1, 2, 3}, {4, 5, 6}};
  CHECK(vkx::as_eigen(t) == expected);
  CHECK(vkx::as_eigen(t.transpose()) == expected.transpose());
  CHECK(vkx::as_eigen(t.slice(vkx::range{}, vkx::range{{}, {}, -1})) == expected.rowwise().reverse());
  CHECK(vkx::as_eigen(t[0].broadcast_to({2, 3})) == expected.row(0).replicate(2, 1));
  CHECK(vkx::as_eigen<Eigen::RowMajor>(t) * vkx::as_eigen(t[0]) == Eigen::Vector2d(14, 32));
  CHECK(vkx::as_eigen<Eigen::ColMajor>(t.transpose()) == expected.transpose());
  CHECK_REFUSES(vkx::as_eigen<Eigen::ColMajor>(t), vkx::value_error, "not column-major");
  CHECK_REFUSES(vkx::as_eigen(t.reshape({1, 2, 3})), vkx::shape_error, "more than two axes");

  const auto kept = vkx::as_eigen(vkx::eval(t * 2));
  vkx::as_eigen(t) = kept;
  vkx::as_eigen(t[0]) = Eigen::Vector3d(0, 1, 0);
  CHECK_VALUES(vkx::borrow(vkx::as_eigen(t)), 0, 1, 0, 8, 10, 12);
}
