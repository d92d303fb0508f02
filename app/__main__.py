"""`python -m app`, in a checkout, opens the web app. It also takes any command of `fsct`."""

import sys
from pathlib import Path

# Run the checkout's code, whether or not fsct is installed.
sys.path[:0] = [str(Path(__file__).parents[1] / root) for root in ("app", "core", "export")]

from fsct_app.cli import main

if len(sys.argv) == 1 or (sys.argv[1].startswith("-") and sys.argv[1] != "--help"):
    sys.argv.insert(1, "app")
main()
