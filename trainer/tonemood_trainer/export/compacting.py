"""Makes a finished graph smaller, faster, and quicker to load."""

import logging
from pathlib import Path
from tempfile import TemporaryDirectory

import onnx


def quantised(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Return the graph with int8 matrix products, `folded`."""
    from onnxruntime.quantization import QuantType, quantize_dynamic

    # The head is tiny, and its rounding errors would land on the logits undiluted.
    head = [node.name for node in graph.graph.node if "/head/" in node.name]
    with TemporaryDirectory() as folder:
        source, target = Path(folder, "float.onnx"), Path(folder, "int8.onnx")
        onnx.save(graph, source)
        logging.disable(logging.WARNING)  # It urges a preprocessing step that these graphs do not need.
        try:
            quantize_dynamic(
                source,
                target,
                op_types_to_quantize=["MatMul", "LSTM"],
                nodes_to_exclude=[*head, *(f"{name}_MatMul" for name in head)],
                weight_type=QuantType.QInt8,
                per_channel=True,
                # With all 8 bits, sums saturate on x86 without VNNI, and results would depend on the processor.
                reduce_range=True,
            )
        finally:
            logging.disable(logging.NOTSET)
        return folded(onnx.load(target))


def folded(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Work out the graph's constants once, and not at every load. The result holds for any processor."""
    import onnxruntime  # Only now, when the SDK has turned its telemetry off.

    options = onnxruntime.SessionOptions()
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_BASIC
    with TemporaryDirectory() as folder:
        options.optimized_model_filepath = str(Path(folder, "folded.onnx"))
        onnxruntime.InferenceSession(graph.SerializeToString(), options, providers=["CPUExecutionProvider"])
        result = onnx.load(options.optimized_model_filepath)
    del result.graph.value_info[:], result.opset_import[:]
    result.opset_import.extend(graph.opset_import)  # onnxruntime lists every set of operators that it knows.
    return result
