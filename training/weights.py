"""The networks as the file that MedClust runs, and back."""

import io
import warnings
from collections.abc import Sequence
from pathlib import Path
from zipfile import ZipFile, ZipInfo

import onnx
import torch
from google.protobuf.message import DecodeError
from onnx.numpy_helper import to_array

from medclust_gui.ct.finder.cells import OVERLAP, STRIDE
from medclust_gui.ct.finder.network import NOT_WEIGHTS, read_members
from medclust_gui.jobs.errors import FileError
from training.network import Network


def save_weights(networks: Sequence[Network], path: Path) -> None:
    with ZipFile(path, "w") as archive:
        for number, network in enumerate(networks, 1):
            # Undated, so that equal weights give equal files.
            archive.writestr(ZipInfo(f"{number}.onnx"), _as_onnx(network))


def load_weights(path: Path) -> list[Network]:
    try:
        return [_from_onnx(member) for member in read_members(path)]
    except (DecodeError, KeyError, RuntimeError):
        raise FileError(path, NOT_WEIGHTS) from None


def _as_onnx(network: Network) -> bytes:
    """Every weight keeps its name, so that training can go on from the file."""
    sample, written = torch.zeros(1, 2, 2 * STRIDE, 2 * (2 * STRIDE - OVERLAP)), io.BytesIO()
    sizes = {2: "y", 3: "x"}
    with warnings.catch_warnings(action="ignore"):  # the newer exporter would need a further package
        torch.onnx.export(
            network.eval(),
            (sample,),
            written,
            input_names=["slab"],
            output_names=["logits"],
            dynamic_axes={"slab": sizes, "logits": sizes},
            do_constant_folding=False,
            dynamo=False,
            opset_version=17,
        )
    return written.getvalue()


def _from_onnx(member: bytes) -> Network:
    network = Network()
    stored = {each.name: torch.tensor(to_array(each)) for each in onnx.load_model_from_string(member).graph.initializer}
    network.load_state_dict({name: stored[name] for name in network.state_dict() if "num_batches" not in name})
    return network.eval()
