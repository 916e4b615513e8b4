"""Checks that run before Qt loads, since Qt aborts where they would fail."""

import ctypes
import os
import sys

from affray.core.errors import AffrayError

WITHOUT_A_WINDOW = "To work without a window, run `affray scan PATH`; `affray --help` lists more."
NO_DISPLAY = (
    "There is no display on which to open the window. Run Affray on a desktop, or connect with "
    f"`ssh -X`.\n{WITHOUT_A_WINDOW}"
)

# What Qt's wheels need from a Linux system, and the Debian package that has it.
_ALWAYS = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxkbcommon.so.0": "libxkbcommon0",
}
_FOR_X11 = {
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def check_system() -> None:
    """Raise an error that names what to install or run, if the window cannot open here."""
    if sys.platform != "linux":
        return
    platform = os.environ.get("QT_QPA_PLATFORM") or _desktop()
    needed = _ALWAYS | _FOR_X11 if platform == "xcb" else _ALWAYS
    if missing := [library for library in needed if not _loads(library)]:
        packages = " ".join(needed[library] for library in missing)
        provides = " ".join(f"'{library}()(64bit)'" for library in missing)
        raise AffrayError(
            f"The window needs system libraries that are missing: {', '.join(missing)}.\n"
            f"On Debian or Ubuntu, run: sudo apt install {packages}\n"
            f"On Fedora, run: sudo dnf install {provides}\n{WITHOUT_A_WINDOW}"
        )


def _desktop() -> str:
    if os.environ.get("WAYLAND_DISPLAY"):
        return "wayland"
    if os.environ.get("DISPLAY"):
        return "xcb"
    raise AffrayError(NO_DISPLAY)


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
