import json

from tests import support


def test_bench_sets_every_precision_beside_fp32(image_bundle):
    done = support.fsct("bench", image_bundle, "--frames", 5, "--device", "cpu", "--json")
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    assert [row["precision"] for row in rows] == ["fp32", "fp16", "int8"]
    assert rows[0]["size_mb"] > rows[1]["size_mb"] > rows[2]["size_mb"]
    assert rows[0]["agreement"] == 100
    assert all(0 < row["p50_ms"] <= row["p99_ms"] and row["memory_mb"] > 10 for row in rows)
