#!/usr/bin/env python3
"""Make docs/picture.png from the real program: picture.py [BINARY]

Needs tmux, rsvg-convert, the DejaVu fonts, and rich from PyPI.
"""

import io
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from rich.console import Console
from rich.terminal_theme import TerminalTheme
from rich.text import Text

DOCS = Path(__file__).resolve().parent
COLUMNS, ROWS = 144, 36
# Each pair is the words to wait for, and then the key to press.
STEPS = [("Preview", "Enter"), ("0 of", "t"), ("1 of", "")]
THEME = TerminalTheme((30, 30, 30), (224, 224, 224), [(128, 128, 128)] * 8)


def capture(binary: Path, folder: str) -> str:
    def tmux(*args: str) -> str:
        command = ["tmux", "-u", "-S", f"{folder}/socket", "-f", "/dev/null", *args]
        return subprocess.run(command, check=True, capture_output=True, text=True).stdout

    demo = ["env", "-u", "NO_COLOR", "COLORTERM=truecolor", f"SIGNOFF_HOME={folder}", str(binary), "demo"]
    tmux("new-session", "-d", "-x", str(COLUMNS), "-y", str(ROWS), *demo)
    try:
        for words, key in STEPS:
            deadline = time.monotonic() + 30
            while words not in tmux("capture-pane", "-p"):
                if time.monotonic() > deadline:
                    raise TimeoutError(f"the demo never showed {words!r}")
                time.sleep(0.1)
            tmux("send-keys", key)
        return tmux("capture-pane", "-epN")
    finally:
        tmux("kill-server")


def main() -> None:
    binary = Path(sys.argv[1]) if len(sys.argv) > 1 else DOCS.parent / "target/release/signoff"
    with tempfile.TemporaryDirectory() as folder:
        screen = capture(binary.resolve(), folder)
    console = Console(width=COLUMNS, record=True, file=io.StringIO(), color_system="truecolor")
    console.print(Text.from_ansi(screen.rstrip("\n")), no_wrap=True)
    svg = console.export_svg(title="signoff demo", theme=THEME, font_aspect_ratio=0.602)
    # A bitmap looks the same whatever fonts its reader has.
    svg = svg.replace("<svg ", '<svg xml:space="preserve" ', 1).replace("Fira Code", "DejaVu Sans Mono")
    subprocess.run(["rsvg-convert", "-o", DOCS / "picture.png"], input=svg.encode(), check=True)


if __name__ == "__main__":
    main()
