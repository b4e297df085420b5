#!/usr/bin/env python3
"""with_python.py CONVERT [large]: NumPy and safetensors write files, and read vkx's copies of them."""
import io
import os
import struct
import subprocess
import sys
import tempfile
import zipfile

import ml_dtypes
import numpy as np
import safetensors
import safetensors.numpy

TYPES = "bool int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64 complex64".split()
random = np.random.default_rng(1)


def convert(*arguments):
    subprocess.run([sys.argv[1], *arguments], check=True)


def sample(names):
    values = random.normal(50, 12, (2, 3, 4)) + 1j * random.normal(size=(2, 3, 4))
    arrays = {name: (values if "complex" in name else values.real > 50 if name == "bool" else values.real)
              .astype(name) for name in names}
    return arrays | {"één/层.0": np.array(-0.0, np.float32), "none": np.zeros((0, 3), np.int8)}


def check(copies, arrays):
    assert set(copies) == set(arrays) | {name + ".real" for name in arrays}
    for name, array in arrays.items():
        native = array.astype(array.dtype.newbyteorder("=") if array.dtype.byteorder == ">" else array.dtype)
        assert (copies[name].dtype, copies[name].shape) == (native.dtype, native.shape), name
        assert copies[name].tobytes() == native.tobytes(), name
        assert np.array_equal(copies[name + ".real"], array.real.astype(np.float64)), name


def check_npz():
    arrays = sample(TYPES + ["complex128", ">f8", ">u2"])
    arrays["columns"] = np.asfortranarray(random.random((3, 5)))
    for save in np.savez, np.savez_compressed:
        save("in.npz", **arrays)
        for option in [], ["compressed"]:
            convert("in.npz", "out.npz", *option)
            check(np.load("out.npz"), arrays)
            assert zipfile.ZipFile("out.npz").testzip() is None


def check_safetensors():
    arrays = sample(TYPES + [ml_dtypes.bfloat16.__name__])
    notes = {"format": "pt", "ü": '"\n'}
    safetensors.numpy.save_file(arrays, "in.safetensors", notes)
    convert("in.safetensors", "out.safetensors")
    check(safetensors.numpy.load_file("out.safetensors"), arrays)
    assert safetensors.safe_open("out.safetensors", "np").metadata() == notes

    # NumPy sees bfloat16 as float32, and vkx still knows it.
    convert("in.safetensors", "out.npz")
    check(np.load("out.npz"), arrays | {"bfloat16": arrays["bfloat16"].astype(np.float32)})
    convert("out.npz", "out.safetensors")
    copied = safetensors.numpy.load_file("out.safetensors")
    assert copied["bfloat16"].tobytes() == arrays["bfloat16"].tobytes()


def check_bomb():
    """The directory and the .npy header agree, but the member goes on."""
    member = io.BytesIO()
    np.save(member, np.zeros(1000))
    with zipfile.ZipFile("bomb.npz", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("w.npy", member.getvalue() + bytes(10**7))
    with open("bomb.npz", "r+b") as file:
        for size_at in 22, file.read().rfind(b"PK\1\2") + 24:
            file.seek(size_at)
            file.write(struct.pack("<I", member.tell()))
    done = subprocess.run([sys.argv[1], "bomb.npz", "out.npz"], capture_output=True, text=True)
    assert done.returncode == 1 and "inflates beyond" in done.stderr, done.stderr


def check_large():
    arrays = {"large": np.arange(2**30 + 5, dtype=np.uint32), "after": np.arange(3)}
    np.savez("in.npz", **arrays)
    convert("in.npz", "out.safetensors")
    os.remove("in.npz")
    convert("out.safetensors", "out.npz")
    for name, array in arrays.items():
        assert np.array_equal(np.load("out.npz")[name], array)
        assert np.array_equal(safetensors.safe_open("out.safetensors", "np").get_tensor(name), array)


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    for each in [check_npz, check_safetensors, check_bomb] + [check_large] * ("large" in sys.argv):
        each()
        print(each.__name__, "passed")
