"""Trace a torch model into an fp32 bundle. `fsct.bundle.checks` then checks its graphs."""
