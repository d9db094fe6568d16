"""A fitted tree as JSON: the nodes, each before its left and then its right subtree. It holds counts, and no row."""

from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from medclust_gui.cohort.tree.nodes import LEAF, LEFT, RIGHT, STOP, Tree, subtree_ends
from medclust_gui.cohort.tree.rules import NamedTree
from medclust_gui.jobs.errors import FileError

MAX_BYTES = 20 * 2**20
MAX_SIDES = 10**8  # nodes times categories

Count = Annotated[int, msgspec.Meta(ge=0, le=2**40)]


class _Column(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    categories: tuple[str, ...] = ()
    missing_codes: tuple[str, ...] = ()


class _Node(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    counts: list[Count]
    column: str | None = None
    at_most: float | None = None
    left: tuple[str, ...] = ()
    right: tuple[str, ...] = ()


class _File(msgspec.Struct):
    format: Literal["medclust-tree"]
    version: Literal[1, 2]  # the edition of the reading rules
    target: str
    classes: tuple[str, ...]
    columns: list[_Column]
    nodes: list[_Node]


def tree_json(model: NamedTree) -> str:
    tree = model.tree
    nodes = [_Node(counts) for counts in tree.counts.tolist()]
    for place in np.flatnonzero(~tree.is_leaf):
        node, levels = nodes[place], model.levels[tree.column[place]]
        node.column = model.columns[tree.column[place]]
        if levels:
            sides = (np.flatnonzero(tree.sides[place] == side) for side in (LEFT, RIGHT))
            node.left, node.right = (tuple(levels[code] for code in codes) for codes in sides)
        else:
            node.at_most = float(tree.threshold[place])
    used = np.unique(tree.column[~tree.is_leaf])
    columns = [_Column(model.columns[place], model.levels[place], model.missing_codes[place]) for place in used]
    content = _File("medclust-tree", 1 if model.edition == 1 else 2, model.target, model.classes, columns, nodes)
    return msgspec.json.format(msgspec.json.encode(content)).decode() + "\n"


def read_tree(path: Path) -> NamedTree:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise ValueError(f"it is larger than {MAX_BYTES // 2**20} MB")
        return _model(msgspec.json.decode(content, type=_File))
    except OSError as error:
        raise FileError.from_os(path, error) from error
    except (msgspec.DecodeError, ValueError, RecursionError) as error:
        raise FileError(path, f"is damaged, or is not a tree that MedClust saved ({error}).") from error


def _model(file: _File) -> NamedTree:
    places = {column.name: place for place, column in enumerate(file.columns)}
    codes = [{name: code for code, name in enumerate(column.categories)} for column in file.columns]
    n_codes = max((len(column.categories) for column in file.columns), default=0)
    if len(file.nodes) * n_codes > MAX_SIDES:
        raise ValueError("it has too many nodes and categories")
    columns, sides = [LEAF] * len(file.nodes), np.full((len(file.nodes), n_codes), STOP, np.int8)
    awaited = 1
    for number, node in enumerate(file.nodes):
        if not awaited or len(node.counts) != len(file.classes) or not any(node.counts):
            raise ValueError(f"node {number} is out of place, or its counts do not match the classes")
        awaited += -1 if node.column is None else 1
        if node.column is None:
            continue
        if node.column not in places or not _fits(node, codes[places[node.column]]):
            raise ValueError(f"the question of node {number} does not fit its column")
        columns[number] = place = places[node.column]
        for side, names in ((LEFT, node.left), (RIGHT, node.right)):
            sides[number, [codes[place][name] for name in names]] = side
    if awaited:
        raise ValueError("nodes are missing")
    thresholds, counts = np.array([node.at_most for node in file.nodes], float), [node.counts for node in file.nodes]
    tree = Tree(np.array(columns), thresholds, sides, subtree_ends(columns), np.array(counts))
    if (tree.ended < 0).any():
        raise ValueError("its counts do not add up")
    return NamedTree(
        tree,
        file.target,
        file.classes,
        tuple(column.name for column in file.columns),
        tuple(column.categories for column in file.columns),
        tuple(column.missing_codes for column in file.columns),
        file.version,
    )


def _fits(node: _Node, categories: dict[str, int]) -> bool:
    if not categories:
        return node.at_most is not None and not (node.left or node.right)
    return node.at_most is None and bool(node.left and node.right) and {*node.left, *node.right} <= categories.keys()
