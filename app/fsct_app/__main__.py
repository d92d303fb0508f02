"""`python -m fsct_app` is another name for `fsct`."""

from fsct_app.cli import main

main()
