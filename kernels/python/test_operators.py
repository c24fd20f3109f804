"""Three operators against NumPy and PyTorch. `pytest --simtbox-mode=check` also looks for races and overruns."""

from pathlib import Path

import numpy as np
import pytest
import torch

import simtbox


def build(name):
    return simtbox.build(Path(__file__).with_name(name))


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.mark.parametrize("rows", [1, 3, 4, 17, 64])
@pytest.mark.parametrize("columns", [1, 31, 32, 33, 100, 1025])
def test_softmax(rng, rows, columns):
    x = rng.normal(100, 5, (rows, columns)).astype(np.float32)
    powers = np.exp(x - x.max(axis=1, keepdims=True), dtype=np.float64)
    want = powers / powers.sum(axis=1, keepdims=True)

    # With expect, a wrong element is reported at the line and thread that wrote it.
    softmax = build("softmax.asc").softmax[(rows + 3) // 4, (32, 4)]
    softmax(x, np.zeros_like(x), rows, columns, expect={"out": want})


@pytest.mark.parametrize("bags", [1, 7, 40])
@pytest.mark.parametrize("width", [1, 16, 63, 64, 200])
def test_embedding_bag(rng, bags, width):
    table = rng.normal(size=(50, width)).astype(np.float16)
    offsets = np.cumsum([0, *rng.integers(0, 9, bags)])  # some bags are empty
    indices = rng.integers(0, len(table), offsets[-1])
    out = np.full((bags, width), np.nan, np.float16)

    build("embedding_bag.asc")["embedding_bag<half>"][bags, 64](table, indices, offsets, out, width)

    want = [table[bag].sum(axis=0, dtype=np.float64) for bag in np.split(indices, offsets[1:-1])]
    np.testing.assert_allclose(out, want, rtol=1e-3, atol=1e-5)


@pytest.mark.parametrize(("name", "dtype"), [("half", torch.float16), ("bfloat16_t", torch.bfloat16)])
def test_embedding_bag_on_tensors(name, dtype):
    torch.manual_seed(0)
    table = torch.randn(100, 48).to(dtype)
    indices, offsets = torch.randint(100, (30,)), torch.tensor([0, 4, 4, 19, 30])
    out = torch.empty(4, 48, dtype=dtype)

    build("embedding_bag.asc")[f"embedding_bag<{name}>"][4, 32](table, indices, offsets, out, 48)

    want = torch.nn.functional.embedding_bag(indices, table.float(), offsets, mode="sum", include_last_offset=True)
    torch.testing.assert_close(out, want.to(dtype))


@pytest.mark.parametrize("cores", [1, 3, 8])
@pytest.mark.parametrize("n", [1, 7, 8, 511, 512, 513, 5000, 40_001])
def test_add_relu(rng, cores, n):
    x, y = rng.normal(size=(2, n)).astype(np.float32)
    z = np.zeros_like(x)

    build("add_relu.asc").add_relu[cores, None, 6 * 512 * 4](x, y, z, n)

    np.testing.assert_array_equal(z, np.maximum(x + y, 0))
