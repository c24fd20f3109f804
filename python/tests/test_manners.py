"""What happens to processes, threads and signals. Each script runs in a Python of its own."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

import simtbox

PRELUDE = f"""
import multiprocessing, os, signal, sys, threading, time
import numpy as np, simtbox
module = simtbox.build({str(Path(__file__).with_name("kernels.asc"))!r})
def numbered(n):
    data = np.zeros(n, np.int32)
    module.number[2, 32](data, n)
    return int(data.sum())
def helper():
    return simtbox._process.current()._child.pid
"""


def start(script, **options):
    command = [sys.executable, "-W", "error::ResourceWarning", "-u", "-c", PRELUDE + textwrap.dedent(script)]
    return subprocess.Popen(command, stdout=subprocess.PIPE, text=True, **options)


def output_of(script):
    with start(script, stderr=subprocess.STDOUT) as python:
        return python.communicate(timeout=120)[0]


def await_condition(holds):
    deadline = time.monotonic() + 60
    while not holds():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def state_of(pid):
    """The fields of /proc/PID/stat from the state on."""
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
    except OSError:
        return ["Z"]


def await_spinning(pid):
    def ticks():
        return int(state_of(pid)[11])

    before = ticks()
    await_condition(lambda: ticks() > before + 20)


@pytest.mark.parametrize("mode", ["run", "check"])
def test_ctrl_c_names_the_line_and_leaves_the_module_usable(mode, line_of):
    script = f"""
        data, kept = np.zeros(3, np.int32), simtbox.to_device(np.arange(3))
        print(helper())
        try:
            module.spin[1, 1](data, mode={mode!r})
        except KeyboardInterrupt as interrupt:
            print(interrupt)
        print(data, kept.numpy(), numbered(4))
    """
    with start(script, start_new_session=True) as python:
        await_spinning(int(python.stdout.readline()))
        os.killpg(python.pid, signal.SIGINT)  # as a terminal does
        output = python.stdout.read()
    assert f"kernels.asc:{line_of('spin')}:" in output
    assert output.endswith("[0 0 0] [0 1 2] 6\n")


def test_ctrl_c_leaves_no_array_half_updated(module, monkeypatch):
    def interrupt_then_copy(*arrays, copy=np.copyto):
        signal.raise_signal(signal.SIGINT)
        copy(*arrays)

    to, seen = np.zeros(4, np.int32), np.zeros(1, np.int32)
    monkeypatch.setattr(np, "copyto", interrupt_then_copy)
    # A job that a shell runs in the background starts with the signal ignored.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            module.write_then_read[1, 1](to[::2], 1, np.ones(1, np.int32), 0, seen)
        assert signal.getsignal(signal.SIGINT) is signal.default_int_handler
    finally:
        signal.signal(signal.SIGINT, before)
    assert (list(to), list(seen)) == ([0, 0, 777, 0], [1])


def test_an_exception_from_a_signal_stops_the_kernel():
    script = """
        signal.signal(signal.SIGALRM, lambda *_: 1 / 0)
        data = simtbox.zeros(100_000, np.int32)
        signal.setitimer(signal.ITIMER_REAL, 0.3)
        try:
            module.spin[1, 1](data)
        except ZeroDivisionError:
            print(data.numpy()[0], numbered(4))
    """
    assert output_of(script) == "0 6\n"


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGTERM, signal.SIGHUP])
def test_nothing_outlives_python(ending):
    shared_before = set(Path("/dev/shm").iterdir())
    with start("print(helper()); module.spin[1, 1](np.zeros(1 << 20, np.int32))") as python:
        helper = int(python.stdout.readline())
        await_spinning(helper)
        python.send_signal(ending)
    await_condition(lambda: state_of(helper)[0] == "Z")
    assert not {path for path in set(Path("/dev/shm").iterdir()) - shared_before if "simtbox" in path.name}


def test_a_forked_child_does_not_keep_its_parents_process():
    script = """
        if os.fork() == 0:
            sys.stdin.read()
            print(numbered(4), helper())
            sys.exit()
        print(helper())
        os._exit(0)
    """
    with start(script, stdin=subprocess.PIPE) as python:
        parents = int(python.stdout.readline())
        await_condition(lambda: state_of(parents)[0] == "Z")
        total, childs = map(int, python.communicate()[0].split())
    assert (total, state_of(childs)) == (6, ["Z"])


def test_forked_workers_while_another_thread_launches():
    script = """
        import warnings; warnings.simplefilter("ignore", DeprecationWarning)
        kept, busy = simtbox.zeros(4, np.int32), True
        def use_kept():
            try:
                module.number[1, 1](kept, 4)
            except ValueError as refusal:
                return "before a fork" in str(refusal)
        def launch_on():
            while busy:
                assert numbered(100) == 4950
        thread = threading.Thread(target=launch_on)
        thread.start()
        with multiprocessing.get_context("fork").Pool(3) as pool:
            print(pool.map(numbered, range(6)), pool.apply(use_kept))
        busy = False
        thread.join()
        print(use_kept(), kept.numpy())
    """
    assert output_of(script) == "[0, 0, 1, 3, 6, 10] True\nNone [0 1 2 3]\n"


def test_a_lost_process_is_replaced():
    script = """
        os.kill(helper(), signal.SIGKILL)
        try:
            numbered(4)
        except RuntimeError as error:
            print(error)
        print(numbered(4))
    """
    assert output_of(script) == "the simtbox process has ended with status -9\n6\n"


def test_threads_launch_at_once(module):
    ones, total = np.ones(20_000, np.float32), simtbox.zeros(20_000)

    def work(number):
        z = np.zeros_like(ones)
        for _ in range(20):
            module.vec_add[80, 256](ones * number, z, z, len(z))
            module.vec_add[80, 256](ones, total, total, len(z))
        return set(z)

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(work, range(6))) == [{20 * number} for number in range(6)]
    assert set(total.numpy()) == {120}


def test_dropped_buffers_and_arrays_give_their_memory_back():
    script = """
        def resident():
            with open(f"/proc/{helper()}/statm") as pages:
                return int(pages.read().split()[1]) * os.sysconf("SC_PAGESIZE") >> 20
        numbered(1)
        before = resident()
        for size in range(20):
            array = np.ones((4 << 20) + size, np.int32)
            module.number[1, 1](array, 1)
            simtbox.to_device(array)
        numbered(1), numbered(1)
        print(resident() - before < 48)
    """
    assert output_of(script) == "True\n"


def test_the_pytest_option_checks_a_whole_suite(tmp_path):
    (tmp_path / "test_race.py").write_text(
        PRELUDE + "def test_it(): module.racy_sum[1, 2](np.ones(2, np.int32), np.zeros(1, np.int32))"
    )

    def run(*options):
        command = [sys.executable, "-m", "pytest", *options]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False).stdout

    assert "1 passed" in run()
    checked = run("--simtbox-mode=check")
    assert "1 failed" in checked
    assert "*total += data[INDEX];" in checked
