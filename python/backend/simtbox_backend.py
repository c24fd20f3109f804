"""Builds the wheel, with the executable inside. It needs only Go, so pip has nothing to fetch first.

pip calls the hooks of PEP 517 and 660. `make dist` runs it on each Linux release:

    simtbox_backend.py RELEASE_FOLDER VERSION GOARCH OUTPUT_FOLDER
"""

from __future__ import annotations

import base64
import hashlib
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path
from typing import NoReturn

PYTHON = Path(__file__).resolve().parent.parent
ROOT = PYTHON.parent
EXECUTABLE = "simtbox/bin/simtbox"
MACHINES = {"amd64": "x86_64", "arm64": "aarch64"}


class UnsupportedOperation(Exception):  # noqa: N818 (PEP 517 names it)
    pass


def build_sdist(sdist_directory: str, config_settings: object = None) -> NoReturn:
    raise UnsupportedOperation("the source distribution is the git repository; build a wheel")


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    with tempfile.TemporaryDirectory() as scratch:
        executable = Path(scratch) / "simtbox"
        version = _go_build(executable)
        return _write(Path(wheel_directory), version, _own_platform(), _package(executable), [ROOT / "LICENSE"])


def build_editable(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    version = _go_build(PYTHON / EXECUTABLE)
    return _write(Path(wheel_directory), version, _own_platform(), {"simtbox.pth": bytes(PYTHON)}, [ROOT / "LICENSE"])


def _go_build(executable: Path) -> str:
    """Gives the version."""
    if shutil.which("go") is None:
        sys.exit("Building simtbox needs Go (https://go.dev/dl/). Install that, or a wheel from a release.")
    version = subprocess.check_output([ROOT / "scripts" / "version"], text=True).strip()
    flags = f"-s -w -X github.com/simtbox/simtbox/internal/version.release={version}"
    command = ["go", "build", "-trimpath", "-ldflags", flags, "-o", str(executable), "./cmd/simtbox"]
    subprocess.run(command, cwd=ROOT, env={**os.environ, "CGO_ENABLED": "0"}, check=True)
    return version


def _own_platform() -> str:
    return f"macosx_11_0_{platform.machine()}" if sys.platform == "darwin" else f"linux_{platform.machine()}"


def _package(executable: Path) -> dict[str, bytes]:
    sources = sorted([*PYTHON.glob("simtbox/*.py"), PYTHON / "simtbox" / "py.typed"])
    return {**{f"simtbox/{file.name}": file.read_bytes() for file in sources}, EXECUTABLE: executable.read_bytes()}


def pep440(version: str) -> str:
    """Respells 0.1.0~dev, 1.2.0-rc1 and git's 1.2.0-3-gabc123-dirty."""
    parts = re.fullmatch(r"(\d+(?:\.\d+)*)(?:[-~](dev|a|b|rc)\.?(\d*)\b)?(.*)", version)
    if parts is None:
        sys.exit(f"{version!r} does not start with a version such as 1.2.0")
    release, stage, number, rest = parts.groups()
    if stage:
        release += f"{'.' * (stage == 'dev')}{stage}{number or 0}"
    local = ".".join(re.findall(r"[a-z0-9]+", rest.lower()))
    return f"{release}+{local}" if local else release


def _write(folder: Path, version: str, platforms: str, files: dict[str, bytes], licences: list[Path]) -> str:
    version = pep440(version)
    info = f"simtbox-{version}.dist-info"
    tags = "".join(f"Tag: py3-none-{tag}\n" for tag in platforms.split("."))
    files = {
        **files,
        **{f"{info}/licenses/{licence.name}": licence.read_bytes() for licence in licences},
        f"{info}/METADATA": (PYTHON / "backend" / "METADATA").read_bytes().replace(b"@VERSION@", version.encode()),
        f"{info}/entry_points.txt": (PYTHON / "backend" / "entry_points.txt").read_bytes(),
        f"{info}/WHEEL": f"Wheel-Version: 1.0\nGenerator: simtbox\nRoot-Is-Purelib: false\n{tags}".encode(),
    }
    record = "".join(f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()
    name = f"simtbox-{version}-py3-none-{platforms}.whl"
    with zipfile.ZipFile(folder / name, "w") as wheel:
        for path, data in files.items():
            entry = zipfile.ZipInfo(path)
            entry.external_attr = (0o100755 if path == EXECUTABLE else 0o100644) << 16
            wheel.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return name


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()


def package_release(release: Path, version: str, goarch: str, output: Path) -> None:
    # The executable is static, so it suits any C library.
    platforms = ".".join(f"{libc}_{MACHINES[goarch]}" for libc in ("manylinux2014", "musllinux_1_1"))
    licences = [release / "LICENSE", release / "THIRD_PARTY_LICENSES"]
    _write(output, version, platforms, _package(release / "simtbox"), licences)


if __name__ == "__main__":
    package_release(Path(sys.argv[1]), sys.argv[2], sys.argv[3], Path(sys.argv[4]))
