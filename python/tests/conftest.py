from pathlib import Path

import pytest

import simtbox

KERNELS = Path(__file__).with_name("kernels.asc")


@pytest.fixture(scope="session")
def module():
    return simtbox.build(KERNELS)


@pytest.fixture(scope="session")
def line_of():
    lines = KERNELS.read_text().splitlines()
    return lambda mark: next(number for number, line in enumerate(lines, 1) if line.endswith(f"// {mark}"))


@pytest.fixture(params=["run", "check", "profile"])
def mode(request, monkeypatch):
    monkeypatch.setenv("SIMTBOX_MODE", request.param)
    return request.param


@pytest.fixture(autouse=True)
def _english(monkeypatch):
    monkeypatch.setenv("LC_ALL", "C.UTF-8")
