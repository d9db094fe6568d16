"""The network as the ONNX file that MedClust runs, and back."""

import warnings
from pathlib import Path

import onnx
import torch
from google.protobuf.message import DecodeError
from onnx.numpy_helper import to_array

from medclust_gui.ct.finder.cells import OVERLAP, STRIDE
from medclust_gui.ct.finder.network import NOT_WEIGHTS
from medclust_gui.jobs.errors import FileError
from training.network import Network


def save_weights(network: Network, path: Path) -> None:
    """Every weight keeps its name, so that training can go on from the file."""
    sample = torch.zeros(1, 2, 2 * STRIDE, 2 * (2 * STRIDE - OVERLAP))
    sizes = {2: "y", 3: "x"}
    with warnings.catch_warnings(action="ignore"):  # the newer exporter would need a further package
        torch.onnx.export(
            network.eval(),
            (sample,),
            path,
            input_names=["slab"],
            output_names=["logits"],
            dynamic_axes={"slab": sizes, "logits": sizes},
            do_constant_folding=False,
            dynamo=False,
            opset_version=17,
        )


def load_weights(path: Path) -> Network:
    network = Network()
    try:
        graph = onnx.load_model_from_string(path.read_bytes()).graph
    except DecodeError:
        raise FileError(path, NOT_WEIGHTS) from None
    stored = {each.name: torch.tensor(to_array(each)) for each in graph.initializer}
    missing = [name for name in network.load_state_dict(stored, strict=False).missing_keys if "num_batches" not in name]
    if missing:
        raise FileError(path, NOT_WEIGHTS)
    return network.eval()
