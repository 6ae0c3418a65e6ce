"""Time the commands as a user runs them, on small and large inputs, with their peak memory.

python benchmarks/commands.py [FONT]

The default font is `song`. Each time is the best of three for a small input, or of one run.
"""

import os
import subprocess
import sys
import tempfile
import time


def run(command: list[str]) -> tuple[float, float]:
    """Seconds, and megabytes on Linux."""
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        process = subprocess.Popen(
            [sys.executable, *command], cwd=folder, stdout=subprocess.DEVNULL
        )
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    if status:
        raise SystemExit(f"failed: {command}")
    return seconds, usage.ru_maxrss / 1024


def main() -> None:
    font = os.path.realpath(sys.argv[1]) if sys.argv[1:] else "song"
    cases = [
        ("import torch", ["-c", "import torch"], 3),
        ("--help", ["-m", "chirogan", "--help"], 3),
    ]
    for name in ("glyphs", "skeleton", "translate"):
        command = ["-m", "chirogan", name, font, *["--style=brush"] * (name == "translate")]
        cases.append((f"{name}, 4 characters", [*command, "--text=永和九年", "--out=a.png"], 3))
        cases.append((f"{name}, the whole font", [*command, "--out=all"], 1))
    font_command = ["-m", "chirogan", "font", font, "--style=brush", "--out=a.ttf"]
    cases.append(("font, 4 characters", [*font_command, "--text=永和九年"], 3))
    print("| Command | s | MB |\n|---|---|---|")
    for label, command, repeats in cases:
        seconds, megabytes = min(run(command) for _ in range(repeats))
        print(f"| {label} | {seconds:.2f} | {megabytes:.0f} |", flush=True)


if __name__ == "__main__":
    main()
