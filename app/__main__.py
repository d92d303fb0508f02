import sys

from fsct_app.cli import main

# `python -m app` and `python -m app --port 8000` open the web app; any command works too.
if len(sys.argv) == 1 or (sys.argv[1].startswith("-") and sys.argv[1] != "--help"):
    sys.argv.insert(1, "app")
main()
