"""Times the Python package's fixed costs, and then four kernels beside Numba's CUDA simulator."""

from __future__ import annotations

import os
import statistics
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import simtbox

os.environ["NUMBA_ENABLE_CUDASIM"] = "1"
from numba import cuda, int32

SOURCE = Path(__file__).with_name("kernels.asc")


def vec_add(x: Any, y: Any, z: Any, n: int) -> None:
    i = cuda.grid(1)
    if i < n:
        z[i] = x[i] + y[i]


def block_sums(data: Any, sums: Any) -> None:
    partial = cuda.shared.array(256, int32)
    t, step = cuda.threadIdx.x, 128
    partial[t] = data[cuda.grid(1)]
    while step > 0:
        cuda.syncthreads()
        if t < step:
            partial[t] += partial[t + step]
        step //= 2
    if t == 0:
        sums[cuda.blockIdx.x] = partial[0]


def matmul(a: Any, b: Any, c: Any, n: int) -> None:
    column, row = cuda.grid(2)
    total = np.float32(0)
    for k in range(n):
        total += a[row, k] * b[k, column]
    c[row, column] = total


def histogram(data: Any, bins: Any, n: int) -> None:
    for i in range(cuda.grid(1), n, cuda.gridsize(1)):
        cuda.atomic.add(bins, data[i], 1)


def median_seconds(rounds: int, work: Callable[..., object], *args: object, **options: object) -> float:
    times = []
    for _ in range(rounds):
        start = time.perf_counter()
        work(*args, **options)
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def fixed_costs(module: simtbox.Module) -> None:
    print(f"a second build               {median_seconds(9, simtbox.build, SOURCE) * 1e3:8.1f} ms")
    x, y, z = (np.ones(1000, np.float32) for _ in range(3))
    small = median_seconds(5000, lambda: module.vec_add[4, 256](x, y, z, 1000))
    print(f"a launch on 3 x 1000 floats  {small * 1e6:8.0f} us")
    large, touch = np.ones(64 << 20, np.int32), module.touch[4, 256]
    seconds = median_seconds(9, touch, large, large.size)
    assert (large[::1024] == 10).all()
    print(f"256 MiB in and out           {seconds * 1e3:8.0f} ms, {large.nbytes / seconds / 1e9:.1f} GB/s")
    print(
        f"256 MiB on the device        {median_seconds(9, touch, simtbox.to_device(large), large.size) * 1e3:8.1f} ms"
    )


def compare(module: simtbox.Module, peer: Callable[..., None], shape: Any, *args: Any) -> None:
    def copies() -> list[Any]:
        return [arg.copy() if isinstance(arg, np.ndarray) else arg for arg in args]

    ours, theirs, launch = copies(), copies(), module[peer.__name__][shape]
    launch(*ours)
    simulated = median_seconds(1, cuda.jit(peer)[shape], *theirs)
    for got, want in zip(ours, theirs):
        np.testing.assert_array_equal(got, want)
    run, check = (median_seconds(15, launch, *ours, mode=mode) for mode in ("run", "check"))
    print(
        f"{peer.__name__:12}{simulated * 1e3:10.0f}{run * 1e3:10.2f}{simulated / run:9.0f}x"
        f"{check * 1e3:10.2f}{simulated / check:9.0f}x"
    )


def main() -> None:
    module, rng, n = simtbox.build(SOURCE), np.random.default_rng(0), 16384
    fixed_costs(module)
    x, y = rng.random((2, n), np.float32)
    data, square = rng.integers(0, 64, n, np.int32), rng.random((64, 64), np.float32)
    print(f"\n{'ms':12}{'Numba':>10}{'run':>10}{'':10}{'check':>10}")
    compare(module, vec_add, (64, 256), x, y, np.zeros_like(x), n)
    compare(module, block_sums, (16, 256), data, np.zeros(16, np.int32))
    compare(module, matmul, ((4, 4), (16, 16)), square, square, np.zeros_like(square), 64)
    compare(module, histogram, (4, 256), data, np.zeros(64, np.int32), n)


if __name__ == "__main__":
    main()
