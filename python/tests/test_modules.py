import pickle
import shutil
import subprocess
import sys

import numpy as np
import pytest

import simtbox

FILL = "template <typename T> __global__ void fill(T* out) { *out = VALUE; }\n"


def filled(module):
    out = np.zeros(1, np.int32)
    module["fill<int>"][1, 1](out)
    return out[0]


def test_source_text_finds_headers_from_the_current_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "far").mkdir()
    (tmp_path / "near.h").write_text("#define VALUE (TENS * 10 + ONES + FLAG + ON)")
    (tmp_path / "far" / "far.h").write_text("#define ONES 2")
    source = '#include "near.h"\n#include <far.h>\n' + FILL
    module = simtbox.build(source=source, defines={"TENS": 4, "FLAG": None, "ON": True}, include_dirs=["far"])
    assert filled(module) == 44


def test_a_module_keeps_its_text_and_a_new_build_sees_edits(tmp_path):
    file = tmp_path / "fill 核.asc"
    file.write_text(FILL.replace("VALUE", "1"))
    first = simtbox.build(file)
    file.write_text(FILL.replace("VALUE", "2"))
    second = simtbox.build(file)
    file.unlink()
    assert (filled(first), filled(second)) == (1, 2)


def test_compile_errors():
    with pytest.raises(simtbox.CompileError, match=r"source.asc:2:.*missing") as raised:
        simtbox.build(source="__global__ void k(int* p) {\n    *p = missing;\n}")
    finding = raised.value.report.findings[0]
    assert (raised.value.report.status, finding.kind, finding.line) == ("compile-error", "compile-error", 2)
    with pytest.raises(simtbox.CompileError, match="VALUE"):
        simtbox.build(source="template <typename T> __global__ void k(T* p) { p->VALUE = 1; }")["k<int>"]
    with pytest.raises(FileNotFoundError):
        simtbox.build("no such file.asc")
    with pytest.raises(ValueError, match="not a define"):
        simtbox.build(source="", defines=["1x"])


def test_kernels_by_name(module):
    assert module.vec_add.prototype == "vec_add(float* x, float* y, float* z, int n)"
    assert "vec_add" in dir(module)
    assert "number" in [kernel.name for kernel in module]
    with pytest.raises(AttributeError, match="the module has vec_add"):
        module.vec_ad  # noqa: B018
    with pytest.raises(KeyError, match="nothing"):
        module["nothing"]


def test_load_what_the_command_built(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "k.asc").write_text(FILL)
    command = [sys.executable, "-m", "simtbox", "build", "k.asc", "-DVALUE=7", "--kernel", "fill<int>", "-o", "k.wasm"]
    subprocess.run(command, check=True)
    module = simtbox.load("k.wasm")
    assert filled(module) == filled(simtbox.load((tmp_path / "k.wasm").read_bytes())) == 7
    with pytest.raises(simtbox.KernelError, match=r"\*out = VALUE"):
        module["fill<int>"][1, 1](None)
    with pytest.raises(ValueError, match="cannot be loaded"):
        simtbox.load("k.asc")


def test_modules_and_errors_can_be_pickled(module):
    data = np.zeros(2, np.int32)
    pickle.loads(pickle.dumps(module)).number[1, 1](data, 2)
    assert list(data) == [0, 1]
    with pytest.raises(simtbox.KernelError) as raised:
        module.number[1, 1](None, 2)
    copy = pickle.loads(pickle.dumps(raised.value))
    assert (str(copy), copy.report.status) == (str(raised.value), "fault")


def test_mistakes_cost_no_buffer(module):
    kept = simtbox.to_device(np.arange(3))
    for mistake in [
        lambda: module[0],
        lambda: simtbox.build(source="", defines=[1]),
        lambda: simtbox.build(source=b""),
        lambda: simtbox.build("__global__ void k() {}"),
    ]:
        with pytest.raises(simtbox.ArgumentError):
            mistake()
    assert list(kept.numpy()) == [0, 1, 2]


def test_a_module_holds_kernels_and_a_kernel_nothing(module):
    assert ("greet" in module, module.greet in module, "absent" in module) == (True, True, False)
    with pytest.raises(TypeError, match="not iterable"):
        iter(module.greet)


def test_a_template_outlives_its_folder(tmp_path, monkeypatch):
    folder = tmp_path / "gone"
    (folder / "include").mkdir(parents=True)
    (folder / "include" / "three.h").write_text("#define THREE 3")
    (folder / "k.asc").write_text('#include "three.h"\ntemplate <class T> __global__ void k(T* p) { *p = THREE; }')
    with monkeypatch.context() as patch:
        patch.chdir(folder)
        module = simtbox.build("k.asc", include_dirs=["include"])
    shutil.rmtree(folder)
    out = np.zeros(1, np.int32)
    module["k<int>"][1, 1](out)
    assert out[0] == 3
