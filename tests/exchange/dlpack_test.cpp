#include <vkx/dlpack.hpp>

#include "tests/support/test.hpp"

namespace {

/// Another library's tensor: 2 x 2 floats, after two that are no part of it.
struct foreign {
  std::array<float, 6> values{0, 1, 2, 3, 4, 5};
  std::array<std::int64_t, 2> extents{2, 2};
  int deletions = 0;
  DLManagedTensor managed{
      {values.data(), {kDLCPU, 0}, 2, {kDLFloat, 32, 1}, extents.data(), nullptr, 8},
      this,
      [](DLManagedTensor* self) { ++static_cast<foreign*>(self->manager_ctx)->deletions; }};
};

}  // namespace

CPU_TEST("an import keeps its offset, shares its memory, and is deleted once, after its last view") {
  foreign other;
  vkx::tensor<float> row;
  {
    const auto whole = vkx::from_dlpack<float>(&other.managed);
    CHECK_VALUES(whole, 2, 3, 4, 5);
    row = whole[1];
  }
  row += 10;
  CHECK_EQ(other.values[5], 15);
  CHECK_EQ(other.deletions, 0);
  row = vkx::tensor<float>();
  CHECK_EQ(other.deletions, 1);
}

CPU_TEST("a refused tensor stays the caller's") {
  foreign other;
  DLTensor& given = other.managed.dl_tensor;
  const auto take = [&] { vkx::from_dlpack<float>(&other.managed); };
  CHECK_REFUSES(vkx::from_dlpack<int>(&other.managed), vkx::value_error, "holds float32, not int32");
  given.byte_offset = 1;
  CHECK_REFUSES(take(), vkx::value_error, "not aligned");
  given.data = nullptr;
  CHECK_REFUSES(take(), vkx::value_error, "null");
  other.extents[0] = -1;
  CHECK_REFUSES(take(), vkx::shape_error, "negative");
  given.dtype.lanes = 4;
  CHECK_REFUSES(take(), vkx::value_error, "4 x 32 bits");
  given.device.device_type = kDLVulkan;
  CHECK_REFUSES(take(), vkx::device_error, "not on the CPU");
  CHECK_EQ(other.deletions, 0);
}

DEVICE_TEST("an export has its view's strides, and outlives its tensor") {
  if (!dev.is_cpu()) {
    CHECK_REFUSES(vkx::to_dlpack(vkx::ones<float>({1})), vkx::device_error, "use .to(vkx::cpu())");
    return;
  }
  const std::int64_t before = dev.stats().bytes_in_use;
  DLManagedTensor* const managed = vkx::to_dlpack(vkx::arange<std::int16_t>(6).reshape({2, 3}).transpose());
  const DLTensor& given = managed->dl_tensor;
  CHECK((given.dtype.code == kDLInt && given.dtype.bits == 16 && given.ndim == 2));
  CHECK((given.shape[0] == 3 && given.strides[0] == 1 && given.strides[1] == 3));
  CHECK_VALUES(vkx::from_dlpack<std::int16_t>(managed), 0, 3, 1, 4, 2, 5);
  CHECK_EQ(dev.stats().bytes_in_use, before);

  CHECK_VALUES(vkx::from_dlpack<vkx::bfloat16>(vkx::to_dlpack(vkx::ones<vkx::bfloat16>({}))), 1);
  const float fixed = 1;
  CHECK_REFUSES(vkx::to_dlpack(vkx::borrow(&fixed, {})), vkx::value_error, "read-only");
}
