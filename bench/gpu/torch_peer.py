#!/usr/bin/env python3
"""Times the workloads of workloads.hpp in PyTorch, and prints lines of 'workload seconds contender'."""
import argparse
import importlib
import sys
import time
from typing import Any, Callable

Work = Callable[[], object]


def workload(torch: Any, device: str, side: int, name: str) -> Work:
    """Results are new tensors, which PyTorch's allocator reuses and which its compiler fuses best."""
    if name.startswith("det"):
        order = int(name[3:])
        count = {4: side**2 // 64, 6: side**2 // 64, 32: side**2 // 8192, 1024: 1}[order]
        a = torch.randn(count, order, order, device=device)
        return lambda: torch.linalg.det(a)
    if name == "upload":
        on_host = torch.randn(side**2)
        return lambda: on_host.to(device, copy=True)
    if name == "odd_mask":
        rows, limit = torch.randn(side, side - 1, device=device), torch.randn(side - 1, device=device)
        return lambda: rows > limit
    if name == "conv3x3":
        images = torch.randn(side // 128, 32, 56, 56, device=device)
        weights = torch.randn(32, 32, 3, 3, device=device)
        return lambda: torch.nn.functional.conv2d(images, weights, padding=1)
    if name == "spmv":
        count = side**2 // 16
        entries = torch.arange(5 * count, dtype=torch.int32, device=device)
        starts = 5 * torch.arange(count + 1, dtype=torch.int32, device=device)
        matrix = torch.sparse_csr_tensor(starts, entries // 5 + entries % 5, entries.float().sin())
        vector = torch.randn(count + 4, device=device)
        return lambda: matrix @ vector
    side = {"small_add": 640, "small_sum": 512, "small_sum_columns": 512, "matmul": side // 2,
            "dense_gelu": side // 4, "matmul_batch": side // 2}.get(name, side)
    x, y = (torch.randn(side, side, device=device) for _ in range(2))
    if name == "gelu_float16":
        halves = x.half()
        return lambda: torch.nn.functional.gelu(halves)
    if name == "adam":
        m, v = torch.zeros_like(x), torch.ones_like(x)

        def adam() -> None:
            m.mul_(0.9).add_(y, alpha=0.1)
            v.mul_(0.999).addcmul_(y, y, value=0.001)
            x.addcdiv_(m, v.sqrt().add_(1e-8), value=-1e-3)
        return adam
    formulas: dict[str, Work] = {
        "copy": lambda: x.clone(),
        "add": lambda: x + y,
        "small_add": lambda: x + y,
        "divide": lambda: x / y,
        "tanh": lambda: torch.tanh(x),
        "chain": lambda: torch.tanh(1.5 * x + 0.25) * torch.sigmoid(y) + x,
        "bias_gelu": lambda: torch.nn.functional.gelu(x + y[0]),
        "transpose_add": lambda: y + x.T,
        "stencil": lambda: 0.2 * (x + x.roll(1, 0) + x.roll(-1, 0) + x.roll(1, 1) + x.roll(-1, 1)),
        "squared_distance": lambda: (x - y).square().sum(),
        "small_sum": lambda: x.sum(),
        "small_sum_columns": lambda: x.sum(0),
        "sum_rows": lambda: x.sum(1),
        "sum_short_rows": lambda: x.view(-1, 4).sum(1),
        "sum_columns": lambda: x.sum(0),
        "softmax": lambda: torch.softmax(x, -1),
        "softmax_short_rows": lambda: torch.softmax(x.view(-1, 128), -1),
        "matmul": lambda: x @ y,
        "dense_gelu": lambda: torch.nn.functional.gelu(x @ y + y[0]),
        "matmul_batch": lambda: x.view(-1, 16, 16) @ y.view(-1, 16, 16),
        "matvec": lambda: x @ y[0],
        "layer_norm": lambda: torch.nn.functional.layer_norm(x, (side,)),
    }
    return formulas[name]


def best_seconds(work: Work, wait: Work, rounds: int) -> float:
    """The same method as main.cpp: rounds of about 50 ms, each with one wait at its end."""
    def seconds_each(repeats: int) -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        wait()
        return (time.perf_counter() - start) / repeats

    seconds_each(1)  # compiles
    best = seconds_each(1)
    for _ in range(rounds):
        best = min(best, seconds_each(1 + int(0.05 / best)))
    return best


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("device")
    parser.add_argument("side", type=int)
    parser.add_argument("rounds", type=int)
    parser.add_argument("workloads", nargs="+")
    given = parser.parse_args()
    try:
        torch = importlib.import_module("torch")
    except ImportError:
        sys.exit("PyTorch is left out: it is not installed")
    is_cuda = given.device.startswith("cuda")
    if is_cuda and not torch.cuda.is_available():
        sys.exit("PyTorch is left out: it finds no CUDA device")

    torch.backends.cudnn.allow_tf32 = False  # all contenders compute in float

    def wait() -> None:
        if is_cuda:
            torch.cuda.synchronize(given.device)

    hardware = torch.cuda.get_device_name(given.device) if is_cuda else given.device
    print(f"PyTorch {torch.__version__} on {hardware}", file=sys.stderr)
    for name in given.workloads:
        eager = workload(torch, given.device, given.side, name)
        print(name, best_seconds(eager, wait, given.rounds), f"torch eager, {given.device}", flush=True)
        if name == "spmv":  # the compiler takes no sparse tensor
            continue
        try:
            seconds = best_seconds(torch.compile(eager, dynamic=False), wait, given.rounds)
        except RuntimeError as failure:  # it needs a C compiler, which the machine may lack
            print(f"torch.compile failed on {name}: {failure}", file=sys.stderr)
        else:
            print(name, seconds, f"torch.compile, {given.device}", flush=True)


if __name__ == "__main__":
    main()
