"""Set up a fresh machine, then run the demo or the tests. It needs only Python 3.11 or later.

    python scripts/bootstrap.py demo [options of cosparse demo]
    python scripts/bootstrap.py test [options of pytest]

Python packages go into .venv in the checkout. On Debian and Ubuntu, the libraries that Qt and a
virtual screen need are installed with apt-get, through sudo if necessary.
"""

import argparse
import hashlib
import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
QT_PACKAGES = [
    *("fonts-dejavu-core", "libdbus-1-3", "libegl1", "libfontconfig1", "libgl1"),
    *("libgl1-mesa-dri", "libglib2.0-0", "libopengl0", "libxcb-cursor0", "libxcb-icccm4"),
    *("libxcb-keysyms1", "libxcb-shape0", "libxkbcommon-x11-0"),
]
SCREEN_PACKAGES = ["xauth", "xvfb"]


def main() -> int:
    """Install what the chosen job lacks, and run it."""
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", choices=["demo", "test"])
    parser.add_argument("options", nargs=argparse.REMAINDER)
    arguments = parser.parse_args()
    if sys.version_info < (3, 11):  # noqa: UP036
        parser.error("napari-cosparse needs Python 3.11 or later.")

    if arguments.job == "test":
        install_system_packages(QT_PACKAGES + SCREEN_PACKAGES)
        install_project("dev")
        return subprocess.call([PYTHON, "-m", "pytest", *arguments.options], cwd=ROOT)
    if os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"):
        install_system_packages(QT_PACKAGES)
    install_project("qt")
    return subprocess.call([PYTHON, "-m", "napari_cosparse", "demo", *arguments.options])


def install_system_packages(names: list[str]) -> None:
    """Install those of the Debian packages that are missing; on other systems, do nothing."""
    if sys.platform != "linux" or not shutil.which("apt-get"):
        return
    query = ["dpkg-query", "--show", "--showformat=${db:Status-Status} ${Package} ${Provides}\n"]
    lines = subprocess.check_output(query, text=True).replace(",", " ").splitlines()
    present = {word for line in lines if line.startswith("installed ") for word in line.split()}
    if missing := [name for name in names if name not in present]:
        print("Installing with apt-get:", *missing, flush=True)
        apt = ["sudo"] * (os.geteuid() != 0) + ["env", "DEBIAN_FRONTEND=noninteractive", "apt-get"]
        subprocess.check_call([*apt, "update", "-qq"])
        subprocess.check_call([*apt, "install", "-qq", "--no-install-recommends", *missing])


def install_project(extra: str) -> None:
    """Install the checkout into .venv, unless its requirements and manifest are as they were."""
    inputs = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "napari.yaml"))
    stamp = ENVIRONMENT / f"installed-{extra}-{hashlib.sha256(inputs).hexdigest()[:12]}"
    if stamp.exists():
        return
    if not (ENVIRONMENT / PYTHON.parent.name / "pip").with_suffix(PYTHON.suffix).exists():
        if sys.base_prefix == "/usr":  # Debian's own Python comes without pip for environments
            install_system_packages([f"python3.{sys.version_info.minor}-venv"])
        venv.create(ENVIRONMENT, with_pip=True)
    print("Installing Python packages into .venv; this takes a minute or two.", flush=True)
    install = [PYTHON, "-m", "pip", "install", "--quiet", "--editable", f".[{extra}]"]
    subprocess.check_call(install, cwd=ROOT)
    for earlier in ENVIRONMENT.glob(f"installed-{extra}-*"):
        earlier.unlink()
    stamp.touch()


if __name__ == "__main__":
    try:
        sys.exit(main())
    except subprocess.CalledProcessError as error:
        sys.exit(f"Set-up failed: {error}")
