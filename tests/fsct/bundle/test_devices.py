"""Devices. Without a GPU, the TensorRT runner is driven against a stand-in for NVIDIA's calls."""

import ctypes
import shutil
from types import SimpleNamespace

import numpy as np
import onnxruntime
import pytest

import fsct
from fsct.bundle import checks, devices
from fsct.bundle.devices import cuda, engines, providers
from fsct.system.resources import asset
from tests import support
from tests.support import picture, stranger


@pytest.mark.parametrize("device", ["cuda", "tensorrt"])
def test_a_gpu_passes_the_checks_or_is_refused_by_name(device):
    try:
        model = fsct.load(device=device)
    except fsct.DeviceError as error:
        refusal = str(error)
    else:
        assert checks.replay(checks.read(asset("bundle")), model.bundle.run, "fp32")
        return
    assert any(fix in refusal for fix in ("install", "driver", "nvidia-smi"))
    pytest.skip(f"no GPU: {refusal}")


def test_names_of_devices():
    assert fsct.load(device="CPUExecutionProvider").device == "cpu"
    assert fsct.load(device="auto").device in devices.candidates()
    for name in ("toaster", "AzureExecutionProvider"):
        with pytest.raises(fsct.DeviceError, match=r"which has .*cpu"):
            fsct.load(device=name)


def test_a_provider_that_takes_no_node_is_an_error(monkeypatch):
    if "AzureExecutionProvider" not in onnxruntime.get_available_providers():
        pytest.skip("this onnxruntime has no idle provider to try")
    monkeypatch.setattr(providers, "_REMOTE", None)
    with pytest.raises(fsct.DeviceError, match="can run no part"):
        fsct.load(device="azure")


def test_doctor_names_wheels_that_clash(tmp_path, monkeypatch):
    assert "device cpu: starts" in support.fsct("doctor").stdout
    (about := tmp_path / "onnxruntime_directml-1.0.dist-info").mkdir()
    (about / "METADATA").write_text("Name: onnxruntime-directml\nVersion: 1.0\n")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "overwrite each other; run: pip uninstall" in support.fsct("doctor", status=1).stdout


class StandIn:
    """An engine and its context, on onnxruntime. It sees only the memory that was bound to it."""

    def __init__(self, gpu, plan):
        self.gpu, self.session = gpu, onnxruntime.InferenceSession(plan)
        self.inputs = [value.name for value in self.session.get_inputs()]
        self.outputs = {value.name: value.shape for value in self.session.get_outputs()}
        self.num_io_tensors = len(self.inputs) + len(self.outputs)
        self.shapes, self.addresses = {}, {}
        self.set_tensor_address = self.addresses.__setitem__

    def create_execution_context(self):
        return self

    def get_tensor_name(self, place):
        return [*self.inputs, *self.outputs][place]

    def get_tensor_mode(self, name):
        return "output" if name in self.outputs else "input"

    def get_tensor_dtype(self, name):
        return np.uint8 if name == "image" else np.float32

    def get_tensor_profile_shape(self, name, _):
        return [(2048, 74)]

    def set_input_shape(self, name, shape):
        self.shapes[name] = shape
        return name != "prototypes" or shape[0] <= 2048

    def get_tensor_shape(self, name):
        sizes = {"rows": "prototypes", "count": "embeddings", "people": "rois"}
        return [self.shapes[sizes[n]][0] if n in sizes else n for n in self.outputs[name]]

    def view(self, name, shape):
        memory = self.gpu.memory[self.addresses[name]]
        return np.ndarray(shape, self.get_tensor_dtype(name), memory)

    def execute_async_v3(self, _):
        def execute():
            given = {name: self.view(name, self.shapes[name]) for name in self.inputs}
            for name, value in zip(self.outputs, self.session.run(None, given), strict=True):
                self.view(name, value.shape)[...] = value * self.gpu.error

        self.gpu.queue.append(execute)
        return True


@pytest.fixture
def gpu(monkeypatch):
    """Work is queued, and done only when the stream is waited for."""
    gpu = SimpleNamespace(memory={}, queue=[], built=[], error=1, name="Stand-in sm89")

    def call(function, *arguments):
        if function == "cudaMalloc":
            block = np.empty(arguments[0], np.uint8)
            return gpu.memory.setdefault(block.ctypes.data, block).ctypes.data
        if function == "cudaMemcpyAsync":
            gpu.queue.append(lambda: ctypes.memmove(*arguments[:3]))
        while function == "cudaStreamSynchronize" and gpu.queue:
            gpu.queue.pop(0)()
        return 1

    def build(folder, manifest, graph, **_):
        gpu.built.append(graph)
        return (folder / manifest.graphs[graph]).read_bytes()

    library = SimpleNamespace(
        __name__="tensorrt",
        __version__="10.3",
        nptype=lambda kind: kind,
        TensorIOMode=SimpleNamespace(OUTPUT="output"),
        Runtime=lambda _: SimpleNamespace(deserialize_cuda_engine=lambda x: StandIn(gpu, x)),
    )
    pytest.importorskip("cuda.bindings", reason="cuda-bindings has no wheel for this system")
    monkeypatch.setattr(cuda, "call", call)
    monkeypatch.setattr(cuda, "gpu", lambda: gpu.name)
    for name, value in {"library": lambda: library, "logger": object, "build": build}.items():
        monkeypatch.setattr(engines, name, value)
    return gpu


def test_the_runner_recognises_reuses_its_buffers_and_caches_engines_by_gpu(gpu):
    poses = fsct.Library(fsct.load(device="tensorrt"))
    for pose in ("tree", "warrior"):
        poses.add(pose, picture(pose))
    tracker, buffers = poses.tracker(), len(gpu.memory)
    assert {tracker.update(stranger("tree"), i / 30).label for i in range(5)} == {"tree"}
    assert len(gpu.memory) == buffers
    with pytest.raises(fsct.FsctError, match=r"prototypes can be \(2048, 74\)"):
        poses.model.score(np.ones((1, 74), "f"), np.ones((3000, 74), "f"))

    fsct.load(device="tensorrt")
    assert len(gpu.built) == len(poses.model.manifest.graphs)
    gpu.name = "Another sm120"
    fsct.load(device="tensorrt")
    assert len(gpu.built) == 2 * len(poses.model.manifest.graphs)


def test_an_engine_that_answers_differently_is_neither_used_nor_kept(gpu, tmp_path):
    gpu.error = 1.02
    with pytest.raises(checks.MismatchError, match="differs from torch's"):
        fsct.load(shutil.copytree(asset("bundle"), tmp_path / "bundle"), device="tensorrt")
    assert not list(tmp_path.rglob("*.engine"))
