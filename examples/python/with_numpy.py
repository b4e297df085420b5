#!/usr/bin/env python3
"""Hands NumPy's arrays to the extension in tensor_tools.cpp, and takes its tensors back, with no copy."""
import gc
import weakref
from typing import Any

import numpy as np
import tensor_tools


class Exported:
    """What `numpy.from_dlpack` wants around a capsule."""

    def __init__(self, capsule: object) -> None:
        self.capsule = capsule

    def __dlpack__(self, **_options: object) -> object:
        return self.capsule

    def __dlpack_device__(self) -> tuple[int, int]:
        return 1, 0  # the CPU


def call(function: Any, array: Any) -> Any:
    capsule = function(array.__dlpack__(max_version=(1, 0)))
    return None if capsule is None else np.from_dlpack(Exported(capsule))


x = np.linspace(-1, 2, 12, dtype=np.float32).reshape(3, 4)
shares = call(tensor_tools.softmax, x[::-1])
assert np.allclose(shares, np.exp(x[::-1]) / np.exp(x[::-1]).sum(-1, keepdims=True))

call(tensor_tools.clip_in_place, x[:, ::2])
assert x[0, 0] == 0 and x[0, 1] < 0 and x[2, 2] == 1

# A view keeps the array alive, through vkx, for just as long as it is there.
owner = np.ones((2, 3), np.float32)
is_alive = weakref.ref(owner)
turned = call(tensor_tools.transpose, owner)
assert turned.shape == (3, 2) and turned.flags.writeable and np.shares_memory(turned, owner)
del owner
gc.collect()
assert is_alive() is not None
del turned
assert is_alive() is None

x.flags.writeable = False
assert not call(tensor_tools.transpose, x).flags.writeable
for refused, cause in ((x, "read-only"), (np.zeros(3), "holds float64")):
    try:
        call(tensor_tools.clip_in_place, refused)
        raise AssertionError(f"no error for {cause}")
    except ValueError as error:
        assert cause in str(error)
print("NumPy and vkx share their tensors")
