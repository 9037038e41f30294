"""Where the project is, and the labelled sets that some tests read if they are there."""

from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
SHARED = ROOT.parent / "shared"
