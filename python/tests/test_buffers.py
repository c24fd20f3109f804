import numpy as np
import pytest
import torch

import simtbox


@pytest.mark.parametrize("n", [32, 32 * 1024, 32 * 20_001])
def test_buffers_stay_between_launches(module, mode, n):
    x, z = simtbox.to_device(np.arange(n, dtype=np.float32)), simtbox.zeros(n)
    for _ in range(3):
        module.vec_add[n // 32, 32](x, z, z, n)
    module.vec_add[n // 32, 32](z, np.ones(n, np.float32), z, n, expect={"z": np.arange(n) * 3 + 1})
    np.testing.assert_array_equal(z, np.arange(n) * 3 + 1)
    np.testing.assert_array_equal(x.numpy(), np.arange(n))


def test_copies(module):
    tensor = torch.tensor([[1.5, 2], [3, 4]], dtype=torch.bfloat16)
    buffer = simtbox.zeros((2, 2), "bfloat16")
    buffer.copy_from(tensor.T)
    module["scale<bfloat16_t>"][1, 4](buffer, 2)
    assert (buffer.shape, buffer.dtype, buffer.numpy().tolist()) == ((2, 2), "bfloat16", [[3, 6], [4, 8]])
    buffer.copy_to(tensor.T)
    assert tensor.tolist() == [[3, 4], [6, 8]]
    with pytest.raises(ValueError, match=r"the array \(2, 2\) float16"):
        buffer.copy_from(np.zeros((2, 2), np.float16))


def test_a_buffer_has_its_bounds_and_its_type(module):
    buffer = simtbox.zeros(100_000, np.int32)
    with pytest.raises(simtbox.KernelError, match=r"data\[100000\]"):
        module.number[4, 256](buffer, 100_001, mode="check")
    with pytest.raises(TypeError, match="parameter x"):
        module.vec_add[1, 1](buffer, buffer, buffer, 1)


def test_a_buffer_survives_a_stopped_launch(module):
    buffer = simtbox.to_device(np.arange(100_000, dtype=np.int32))
    with pytest.raises(simtbox.KernelError, match="time limit"):
        module.spin[1, 1](buffer, timeout=0.05)
    np.testing.assert_array_equal(buffer.numpy()[3:], np.arange(3, 100_000))


def test_too_large_a_buffer():
    with pytest.raises(MemoryError, match="do not fit"):
        simtbox.zeros(1 << 45)
