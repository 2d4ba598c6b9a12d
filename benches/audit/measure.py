"""Times `kalah audit` on a class of 1,000 generated bots, each the Python kit and 140 lines more.

Usage: python3 benches/audit/measure.py target/release/kalah
"""

import os
import random
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BOTS = 1000
COPIES = 20
LIBRARY = Path(__file__).resolve().parents[2] / "agents/python/kalah.py"


def strategy(seed: int) -> str:
    """Forty-five small functions, of which many are the same in other bots."""
    draw = random.Random(seed)
    lines = ["import kalah"]
    for number in range(45):
        row = draw.choice(["my_pits", "their_pits"])
        lines += [
            f"def term{number}(board):",
            f"    stones = [it for it in board.{row} if it > {draw.randrange(4)}]",
            f"    return {draw.randrange(9)} * len(stones) + board.lead()",
        ]
    terms = " + ".join(f"term{number}(after)" for number in range(45))
    lines += [f"def worth(after): return {terms}"]
    lines += ["kalah.run(lambda b: max(b.legal_moves(), key=lambda m: worth(b.play(m))))"]
    return "\n".join(lines) + "\n"


def cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> None:
    kalah = Path(sys.argv[1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["KALAH_CACHE"] = str(Path("cache").resolve())
        for number in range(BOTS):
            bot = Path(f"class/student-{number}")
            bot.mkdir(parents=True)
            shutil.copy(LIBRARY, bot)
            text = strategy(number % (BOTS - COPIES))
            (bot / "bot.py").write_text(text.replace("term", f"part{number}_"))
        play = "tournament --bots class --format swiss --rounds 1 --games 2 --pits 4 --stones 2"
        for command in (f"{play} --move-time 20s --start-time 60s --out run", "review run"):
            subprocess.run([kalah, *command.split()], check=True, capture_output=True)
        began, used = time.monotonic(), cpu_seconds()
        subprocess.run([kalah, "audit", "run"], check=True, capture_output=True)
        wall, cpu = time.monotonic() - began, cpu_seconds() - used
        findings = len(Path("run/audit.csv").read_text().splitlines()) - 1
        print(f"{findings} findings, of {2 * COPIES} planted: {cpu:.1f} s of CPU, {wall:.1f} s")
        os.chdir("/")


if __name__ == "__main__":
    main()
