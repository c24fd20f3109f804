import array
import ctypes
import dataclasses
import typing

import numpy as np
import pytest
import torch

import simtbox


@pytest.mark.parametrize("n", [0, 1, 1000, 9000, 700_001])
def test_arrays_are_updated_in_place(module, mode, n):
    x, y, z = np.arange(n, dtype=np.float32), np.ones(n, np.float32), np.zeros(n, np.float32)
    report = module.vec_add[n // 256 + 1, 256](x, y, z, n)
    assert report.status == "ok"
    assert bool(report.launches[0].counters) == (mode == "profile")
    np.testing.assert_array_equal(z, np.arange(n) + 1)
    np.testing.assert_array_equal(x, np.arange(n))


VIEWS = {
    "step": lambda a: a[::2, 1::3],
    "transposed": lambda a: a.T,
    "reversed": lambda a: a[::-1, ::-1],
    "column": lambda a: a[:, 2],
    "one element": lambda a: a[1, 1, ...],
}


@pytest.mark.parametrize("view", VIEWS.values(), ids=VIEWS)
@pytest.mark.parametrize("dtype", ["<i4", ">i4"])
def test_a_kernel_sees_strided_arrays_in_row_major_order(module, view, dtype):
    whole, want = np.full((6, 8), -1, dtype), np.full((6, 8), -1)
    part = view(whole)
    module.number[1, 32](part, part.size)
    view(want)[...] = np.arange(part.size).reshape(part.shape)
    np.testing.assert_array_equal(whole, want)


@pytest.mark.parametrize("size", [12, 120_000])
@pytest.mark.parametrize(
    ("to", "at", "source", "at_too"),
    [
        (lambda a: a, 3, lambda a: a, 3),
        (lambda a: a[:8], 6, lambda a: a[5:], 1),
        (lambda a: a[5:], 1, lambda a: a.reshape(3, -1), 6),
        (lambda a: a[::2], 2, lambda a: a[::2], 2),
        (lambda a: a[::2], 2, lambda a: a[2::2], 1),
        (lambda a: a[::-1][3:], 0, lambda a: a[::-1], 3),
        (lambda a: a.reshape(-1, 4)[1:, :2], 1, lambda a: a.reshape(-1, 4)[:2, :2], 3),
        (torch.from_numpy, 4, lambda a: memoryview(a)[2:], 2),
    ],
)
def test_overlapping_arrays_stay_aliased(module, mode, size, to, at, source, at_too):
    whole, want, seen = np.arange(size, dtype=np.int32), np.arange(size, dtype=np.int32), np.zeros(1, np.int32)
    module.write_then_read[1, 1](to(whole), at, source(whole), at_too, seen)
    np.asarray(to(want)).flat[at] = 777
    assert seen[0] == 777
    np.testing.assert_array_equal(whole, want)


def test_random_views_alias_as_in_numpy_or_are_refused(module):
    rng, refused = np.random.default_rng(1), 0

    def random_view():
        rows, columns = (slice(rng.integers(3), rng.integers(3, 7), rng.integers(1, 3)) for _ in range(2))
        flips = [rng.choice([1, 1, 1, -1]) for _ in range(2)]
        transpose = rng.random() < 0.2
        return lambda a: (a.T if transpose else a)[rows, columns][:: flips[0], :: flips[1]]

    for _ in range(600):
        to, source = random_view(), random_view()
        whole, want, seen = *np.tile(np.arange(36, dtype=np.int32).reshape(6, 6), (2, 1, 1)), np.zeros(1, np.int32)
        at, at_too = rng.integers(to(whole).size), rng.integers(source(whole).size)
        try:
            module.write_then_read[1, 1](to(whole), at, source(whole), at_too, seen)
        except simtbox.ArgumentError:
            refused += 1
            assert np.shares_memory(to(whole), source(whole))
        else:
            to(want).flat[at] = 777
            assert seen[0] == source(want).flat[at_too]
        np.testing.assert_array_equal(whole, want)
    assert 0 < refused < 500


def test_neighbours_are_separate_buffers(module):
    x, y, z = np.ones((3, 40), np.float32)
    with pytest.raises(simtbox.KernelError, match="out-of-bounds"):
        module.vec_add[1, 64](x, y, z, 41, mode="check")


def test_inputs_may_overlap_in_any_way(module):
    a, z = np.arange(16, dtype=np.float32).reshape(4, 4), np.zeros((4, 4), np.float32)
    module.vec_add[1, 32](a, a.T, z, 16)
    np.testing.assert_array_equal(z, a + a.T)
    module.vec_add[1, 32](a, np.broadcast_to(a[0], (4, 4)), z, 16)
    np.testing.assert_array_equal(z, a + a[0])


def test_a_change_that_cannot_be_carried_back_is_refused(module):
    a, frozen = np.ones((4, 4), np.float32), np.zeros(16, np.float32)
    frozen.flags.writeable = False
    for z, reason in [(a.T, "other strides"), (frozen, "read-only"), (torch.zeros(4).expand(4, 4), "repeat")]:
        with pytest.raises(ValueError, match=f"vec_add changed [xz], but .*{reason}"):
            module.vec_add[1, 32](a, a, z, 16)
    assert (a == 1).all()


@pytest.mark.parametrize(
    ("name", "dtype"),
    [("float", torch.float32), ("half", torch.float16), ("bfloat16_t", torch.bfloat16), ("int64_t", torch.int64)],
)
def test_tensors(module, name, dtype):
    whole = torch.arange(48).to(dtype).reshape(6, 8)
    want = whole.clone()
    want[1:, ::2] *= 3
    module[f"scale<{name}>"][1, 20](whole[1:, ::2].T, 3)
    assert torch.equal(whole, want)


def test_the_buffer_protocol(module):
    numbers, c_numbers, copied = array.array("i", [9] * 3), (ctypes.c_int * 3)(), bytearray(3)
    module.number[1, 1](numbers, 3)
    module.number[1, 1](c_numbers, 3)
    module.copy_bytes[1, 1](b"abc", copied, 3)
    assert (list(numbers), list(c_numbers), copied) == ([0, 1, 2], [0, 1, 2], b"abc")


def test_a_pointer_to_bytes_takes_any_type(module):
    x, y = np.array([1.5, -2], np.float16), np.zeros(2, np.float16)
    module.copy_bytes[1, 1](x, y, 4, expect={"to": x})
    assert list(y) == [1.5, -2]


def test_numbers_keep_every_digit(module):
    out = np.zeros(2, np.int64)
    module.wide[1, 1](np.int64(-(2**63) + 1), 2**64 - 3, out)
    assert list(out) == [-(2**63) + 1, -3]


def test_none_is_the_null_pointer(module):
    answer = np.zeros(1, bool)
    module.is_null[1, 1](None, answer)
    assert answer[0]


def test_a_struct_with_a_pointer(module, mode):
    data = np.zeros((2, 3), np.float32)
    module.bias[1, (3, 2)]({"data": data, "shape": data.shape, "bias": 0.5})
    assert (data == 0.5).all()


@dataclasses.dataclass
class LineClass:
    slope: float
    steps: list


class LineTuple(typing.NamedTuple):
    slope: float
    steps: tuple


class LineStructure(ctypes.Structure):
    _fields_ = (("steps", ctypes.c_int16 * 2), ("slope", ctypes.c_float))


@pytest.mark.parametrize(
    "line",
    [
        ((4, 1), 2.5),
        LineClass(2.5, [4, 1]),
        LineTuple(2.5, (4, 1)),
        LineStructure((4, 1), 2.5),
        {"steps": np.array([4, 1]), "slope": np.float32(2.5)},
        {"steps": torch.tensor([4, 1]), "slope": torch.tensor(2.5)},
        np.array(([4, 1], 2.5), [("steps", "i2", 2), ("slope", "f4")])[()],
    ],
)
def test_structs_by_value(module, line):
    out = np.zeros(1, np.float32)
    module.draw[1, 1](line, out)
    assert out[0] == 11


class LowFlags(ctypes.Structure):
    _fields_ = (("low", ctypes.c_uint, 3), ("wide", ctypes.c_int, 11))


class Flags(LowFlags):
    _fields_ = (("whole", ctypes.c_short), ("last", ctypes.c_bool))


@pytest.mark.parametrize(
    ("kernel", "struct", "want"),
    [
        ("unpack", {"low": 7, "wide": -1024, "whole": -2, "last": True}, [7, -1024, -2, 1]),
        ("unpack", (2, 1023, 3, 0), [2, 1023, 3, 0]),
        ("unpack", Flags(5, -3, 9, True), [5, -3, 9, 1]),
        ("untag", {"tag": 0, "i": 5}, [5]),
        ("untag", {"tag": 0, "f": 1.0}, [0x3F800000]),
        ("untag", (0, 5, 0.0, None), [5]),
        ("untag", {"tag": 1, "p": np.array([8], np.int32), "i": 0}, [8]),
        ("shadowed", (1, 2), [1, 2]),
    ],
)
def test_bit_fields_unions_and_bases(module, kernel, struct, want):
    out = np.zeros(len(want), np.int32)
    module[kernel][1, 1](struct, out)
    assert list(out) == want


def test_arrays_of_structs(module):
    fields = [("kind", "u1"), ("mass", "f4")]
    particles = np.array([(1, 0.5), (2, 0.25)], np.dtype(fields, align=True))
    module.grow[1, 2](particles)
    assert list(particles["mass"]) == [1.5, 2.25]
    with pytest.raises(TypeError, match=r"parameter all: .*8 bytes.*5"):
        module.grow[1, 2](np.zeros(2, fields))
    with pytest.raises(TypeError, match=r"parameter all: .*float32 at byte 4"):
        module.grow[1, 2](np.zeros(2, np.dtype([("kind", "u1"), ("mass", "i4")], align=True)))
    with pytest.raises(TypeError, match=r"parameter all: .*not float32"):
        module.grow[1, 2](np.zeros(4, np.float32))
    z = np.array([1 + 2j], np.complex64)
    module.conjugate[1, 1](z)
    assert z[0] == 1 - 2j


F = np.zeros(4, np.float32)


@pytest.mark.parametrize(
    ("kernel", "args", "words"),
    [
        ("vec_add", (F, np.zeros(4), F, 4), "parameter y: .*float32 elements, not float64"),
        ("vec_add", (F, F, torch.zeros(4, dtype=torch.bfloat16), 4), "parameter z: .*not bfloat16"),
        ("number", (np.zeros(4, np.uint32), 4), "parameter data: .*int32 elements, not uint32"),
        ("number", (bytearray(16), 4), "parameter data: .*not uint8"),
        ("quantised", (F,), "parameter data: .*int8 elements, not float32"),
        ("vec_add", (F, F, F), "takes 4 arguments, not 3"),
        ("vec_add", (F, F, F, 2**31), "parameter n: "),
        ("vec_add", (F, F, F, 1.5), "parameter n: "),
        ("vec_add", (F, F, F, None), "parameter n: "),
        ("vec_add", (F, F, F, F), "parameter n: "),
        ("vec_add", ([1.0], F, F, 1), "parameter x: .*needs a buffer"),
        ("vec_add", (F, "y", F, 4), "argument 2: a str is not"),
        ("vec_add", (F, np.array([None]), F, 4), "argument 2: elements of type object"),
        ("vec_add", (F, F, torch.zeros(4, requires_grad=True), 4), "argument 3: .*detach"),
        ("vec_add", (torch.tensor([1j]).conj().imag, F, F, 1), "argument 1: .*resolve_neg"),
        ("draw", ({"slope": 1}, F), "line.steps: no value"),
        ("unpack", ({"whole": 1}, None), "f.low: no value"),
        ("unpack", ((8, 0, 0, 0), None), "f.low: 8 does not fit its 3 bits"),
        ("unpack", ((0, 1024, 0, 0), None), "f.wide: 1024 does not fit its 11 bits"),
        ("untag", ({"tag": 0}, None), "t.i: no value"),
        ("untag", ({"tag": 0, "i": 1, "f": 1}, None), "t.i: it shares its bytes with f"),
        ("shadowed", ({"a": 1}, None), "several fields a"),
    ],
)
def test_wrong_arguments_are_refused_by_name(module, kernel, args, words):
    with pytest.raises(TypeError, match=words):
        module[kernel][1, 4](*args)


def test_shapes(module):
    out = np.zeros(1, np.uint32)
    launch = module.place[(2, 3), np.int64(1), 4](out).launches[0]
    assert (out[0], launch.grid, launch.block, launch.dyn_ubuf_size) == (231, (2, 3, 1), (1, 1, 1), 4)
    for shape in [(1.5, 1), (-1, 1), ((1, 1, 1, 1), 1), (1, 1, 1, 1), (np.ones(2, int), 1), 1]:
        with pytest.raises(ValueError, match="grid"):
            module.place[shape](out)
    with pytest.raises(TypeError, match="by position"):
        module.place[1, 1](out=out)
    with pytest.raises(TypeError, match="needs a shape"):
        module.place(out)
    with pytest.raises(simtbox.KernelError, match="invalid-launch"):
        module.place[1, 5000](out)


@pytest.mark.parametrize(
    "options", [{"mode": "chek"}, {"seed": -1}, {"timeout": "1s"}, {"timeout": float("nan")}, {"seeds": 0}, {"sed": 1}]
)
def test_wrong_options_are_refused_by_name(module, options):
    with pytest.raises(ValueError, match=next(iter(options))):
        module.greet[1, 1](1, **options)
