import html
import json
import warnings
import xml.etree.ElementTree as ET

import numpy as np
import pytest

import simtbox


def cells(shown):
    page = ET.fromstring(f"<div>{shown._repr_html_()}</div>")
    assert page.find("table") is not None
    return [cell.text or "" for cell in page.iter("td")]


def test_a_fault_raises_what_the_terminal_shows(module, line_of):
    x = np.zeros(1000, np.float32)
    with pytest.raises(simtbox.KernelError) as raised:
        module.vec_add[4, 256](x, x.copy(), x.copy(), 1001, mode="check")
    report, text = raised.value.report, str(raised.value)
    finding = report.findings[0]
    assert (report.status, finding.kind, finding.line) == ("fault", "out-of-bounds", line_of("add"))
    assert (finding.block, finding.thread) == ((3, 0, 0), (232, 0, 0))
    assert f"kernels.asc:{line_of('add')}:" in text
    assert "z[i] = x[i] + y[i];" in text
    assert json.loads(json.dumps(report.to_dict()))["findings"][0]["line"] == line_of("add")
    # The source has a "<", which must stay text.
    assert finding.source.strip() in cells(report)
    assert cells(report.findings)[: len(cells(finding))] == cells(finding)


def test_the_environment_sets_the_default_mode(module, monkeypatch):
    monkeypatch.setenv("SIMTBOX_MODE", "check")
    args = np.ones(2, np.int32), np.zeros(1, np.int32)
    with pytest.raises(simtbox.KernelError, match="race"):
        module.racy_sum[1, 2](*args)
    assert module.racy_sum[1, 2](*args, mode="run").status == "ok"


def test_warnings_point_at_the_launch(module, line_of):
    with pytest.warns(simtbox.KernelWarning, match="undefined") as caught:
        report = module.shift[1, 1](np.ones(1, np.int32), 40, mode="check")
    assert (report.status, caught[0].filename, caught[0].message.finding.line) == ("ok", __file__, line_of("shift"))


def test_the_compilers_warnings_come_once():
    with pytest.warns(simtbox.KernelWarning, match="portability"):
        module = simtbox.build(source="__global__ void k(double* p) { *p = *p * 3; }")
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        module.k[1, 1](np.ones(1))


def test_printf_reaches_sys_stdout(module, mode, capsys):
    report = module.greet[1, 2](7)
    assert capsys.readouterr().out == report.stdout == "你好 <b>7</b>\n" * 2


def test_a_stopped_launch_changes_no_array(module, mode, line_of):
    data = np.zeros(100_000, np.int32)
    with pytest.raises(simtbox.KernelError, match="time limit") as raised:
        module.spin[1, 1](data, timeout=0.2)
    assert (raised.value.report.status, raised.value.report.findings[0].line) == ("limit", line_of("spin"))
    assert not data.any()


@pytest.mark.parametrize("columns", [8, 20_000])
def test_a_mismatch_names_its_writer(module, mode, line_of, columns):
    data, want = np.zeros((4, columns), np.int32), np.arange(4 * columns).reshape(4, columns)
    module.number[2, 32](data, data.size, expect={"data": want})
    want[3, 1:3] += 5
    with pytest.raises(simtbox.KernelError, match=r"data\[3\]\[1\]") as raised:
        module.number[2, 32](data[::-1], data.size, expect={"data": want})
    finding, first = raised.value.report.findings[0], 3 * columns + 1
    assert (finding.kind, finding.line, finding.mismatch["differing"]) == ("mismatch", line_of("number"), 2)
    assert (finding.block[0], finding.thread[0]) == (first // 32 % 2, first % 32)
    assert data[0, 1] == first


def test_expectations(module):
    z = np.zeros(3, np.float32)
    with pytest.raises(simtbox.KernelError, match="nothing wrote it"):
        module.vec_add[1, 4](z + 1, z + 1, z, 2, expect={"z": 2})
    module.vec_add[1, 4](z * 0 + 1, z * 0, z, 3, expect={"z": [1.01, 1, 1]}, rtol=0.02)
    for expect, words in [({"w": z}, "no such buffer"), ({"z": np.zeros(4)}, "it has 4"), (z, "dictionary")]:
        with pytest.raises(ValueError, match=words):
            module.vec_add[1, 4](z, z, z, 3, expect=expect)


def test_expected_numbers_are_not_taken_for_bytes(module):
    for data, want in [(np.zeros(1, np.int8), np.array([253], np.uint8)), (np.full(8, -1, np.int8), [-3])]:
        with pytest.raises((simtbox.KernelError, ValueError), match=r"should be 253|it has 1 int64"):
            module.quantised[1, 1](data, expect={"data": want})


def test_expected_records_have_the_structs_layout(module):
    particles, others = (np.zeros(1, np.dtype([("kind", "u1"), ("mass", t)], align=True)) for t in ("f4", "i4"))
    module.grow[1, 1](particles, expect={"all": particles})
    with pytest.raises(ValueError, match="float32 at byte 4"):
        module.grow[1, 1](particles, expect={"all": others})


def test_seeds(module):
    out = np.zeros(1, np.int32)
    module.last_wins[8, 1](out, seed=0)
    assert out[0] == 7
    with pytest.raises(simtbox.KernelError, match="seed-dependent"):
        module.last_wins[8, 1](out, seeds=8)
    data = np.ones(32, np.float32)
    assert module["scale<float>"][1, 32](data, 2, seeds=5).seeds == 5
    assert (data == 2).all()


def test_replay(module, line_of):
    x, z = np.arange(64, dtype=np.float32), np.zeros(64, np.float32)
    history = module.vec_add[2, 32].replay(x, x, z, 64, block=1, thread=3)
    events = [event for step in history.steps if step.line == line_of("add") for event in step.events]
    assert "writes z[35] = 70" in events
    assert "writes z[35] = 70" in str(history)
    assert any("writes z[35] = 70" in cell for cell in cells(history))
    assert history.next is None
    assert "Pipe" not in history._repr_html_()
    begun = module.vec_add[2, 32].replay(x, x, z, 64, steps=1)
    assert str(begun).endswith(f"start={begun.next}.")
    assert not z.any()
    with pytest.raises(ValueError, match=r"no thread \(32,0,0\)"):
        module.vec_add[2, 32].replay(x, x, z, 64, thread=32)


def test_profiles_side_by_side(module, line_of):
    data, out = np.ones(4096 * 32, np.float32), simtbox.zeros(4096)
    dense, sparse = (module.strided_copy[8, 512].profile(data, out, stride) for stride in (1, 32))
    assert not out.numpy().any()
    assert any(cell.endswith(f":{line_of('gather')}") for cell in cells(sparse))

    compared = simtbox.compare({"<dense>": dense, "sparse": sparse}, module.strided_copy[64, 64].profile(data, out, 1))
    costs = [column.estimated_cost for column in compared.columns]
    assert compared.best.label == "<dense>"
    assert costs[0] == dense.launches[0].counters["estimated_cost"] < min(costs[1:])
    assert [sum(terms) for terms in zip(*compared.terms.values())] == costs
    assert compared.columns[2].reasons[0] in str(compared)
    assert f"{costs[1]:,}" in cells(compared)
    assert html.escape(compared.columns[2].reasons[0]) in compared._repr_html_()

    with pytest.raises(ValueError, match="no profiled launch"):
        simtbox.compare(dense, module.strided_copy[8, 512](data, out, 1, mode="run"))
    with pytest.raises(simtbox.KernelError, match="over its budget"):
        module.strided_copy[8, 512].profile(data, out, 32, budgets={"global_lines": 500})


def test_a_table_of_hybrid_kernels_says_what_the_cost_leaves_out():
    module = simtbox.build(source='#include "kernel_operator.h"\n__global__ __vector__ void k() {}')
    compared = simtbox.compare(module.k[1].profile(), module.k[2].profile())
    assert "leaves out its copies" in compared._repr_html_()
