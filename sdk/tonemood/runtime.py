"""onnxruntime, set up to stay offline and to leave the other cores alone."""

import os

# onnxruntime reads this once, as it is imported.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

import onnxruntime
from onnxruntime import InferenceSession

__all__ = ["ExternalDataError", "InferenceSession", "open_session"]

onnxruntime.disable_telemetry_events()


class ExternalDataError(ValueError):
    """A graph that keeps a tensor in another file."""


def open_session(graph: bytes, threads: int = 1) -> InferenceSession:
    """Load a graph that is whole in itself. No file is opened, whatever the graph says."""
    # Wherever a tensor lies in the graph, it names its file under the key "location". Protobuf puts the length
    # before a string: here 8, or a longer spelling of 8, which ends in 0. JSON holds neither byte.
    if b"\x08location" in graph or b"\x00location" in graph:
        raise ExternalDataError
    options = onnxruntime.SessionOptions()
    options.add_session_config_entry("session.load_model_format", "ONNX")
    options.intra_op_num_threads = threads
    options.inter_op_num_threads = 1
    options.add_session_config_entry("session.intra_op.allow_spinning", "0")
    # A memory plan is cached for each input length, and utterances come in every length.
    options.enable_mem_pattern = False
    options.log_severity_level = 4
    return InferenceSession(graph, options, providers=["CPUExecutionProvider"], enable_fallback=False)
