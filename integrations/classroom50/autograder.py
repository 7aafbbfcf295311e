#!/usr/bin/env python3
"""Classroom 50 runs this in the learner's checkout. iac-grader and grader.toml lie beside it."""

import os
import subprocess
import sys
from pathlib import Path

BUNDLE: Path = Path(__file__).resolve().parent
RESULT: Path = Path("result.json")
FEEDBACK: Path = Path("release-body.md")


def main() -> int:
    """Returns 0 for any grade. Classroom 50 takes another code for a fault of its own, and records no grade."""
    # A learner may have committed a result of their own.
    RESULT.unlink(missing_ok=True)
    FEEDBACK.unlink(missing_ok=True)
    grader = BUNDLE / "iac-grader"
    # A bundle may have lost the execute bits.
    if not os.access(grader, os.X_OK):
        grader.chmod(0o755)
    command = [str(grader), "check", ".", "--config", str(BUNDLE / "grader.toml")]
    command += ["--report", f"classroom50={RESULT}", "--report", f"markdown={FEEDBACK}"]
    graded = subprocess.run(command, env={**os.environ, "CI": "true"}, check=False)
    return 0 if graded.returncode in (0, 1) and RESULT.is_file() else 1


if __name__ == "__main__":
    sys.exit(main())
