"""A run as flat arrays, and back. What comes back is checked, as kernels trust their input."""

from collections.abc import Mapping, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sbviz.errors import require
from sbviz.gp.events import MEMBER, Generation, Population
from sbviz.gp.forest import Forest
from sbviz.gp.front import Model
from sbviz.gp.settings import Settings
from sbviz.gp.tree import Tree
from sbviz.gp.variations import ELITISM, ORIGINS, OUTCOMES, VARIATION
from sbviz.runs.record import Ancestor, Member, Record
from sbviz.tables import Data
from sbviz.tables.indicators import describe_names, restore_names

Arrays = Mapping[str, NDArray[Any]]

_ROWS = ("X_train", "y_train", "X_test", "y_test", "weights")
_EVENT = np.dtype(
    [
        ("best_index", "<i8"),
        *((name, "<f8") for name in ("a", "b", "train_nmse", "held_out_nmse", "seconds")),
        ("library_size", "<i8"),
        ("error_quartiles", "<f8", 5),
        ("size_quartiles", "<i8", 5),
        ("outcome_counts", "<i8", len(OUTCOMES)),
    ]
)
_ANCESTOR = np.dtype(
    [
        *((name, "<i8") for name in ("origin", "node", "parent_index", "mate_node", "nodes")),
        *((name, "<f8") for name in ("before", "after")),
    ]
)
_MODEL = np.dtype([(name, "<f8") for name in ("a", "b", "train_nmse", "cost")])
_NO_MEMBER = (-1, -1)


def _records(objects: Sequence[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    fields = dtype.names or ()
    return np.array([tuple(getattr(one, name) for name in fields) for one in objects], dtype)


def _keywords(records: NDArray[Any], dtype: np.dtype[Any], part: str) -> list[dict[str, Any]]:
    require(records.dtype == dtype and records.ndim == 1, part)
    columns = {name: records[name].tolist() for name in dtype.names or ()}
    return [
        {name: tuple(v) if isinstance(v, list) else v for name, v in zip(columns, row, strict=True)}
        for row in zip(*columns.values(), strict=True)
    ]


def _links(pairs: Sequence[tuple[Member, Member | None]]) -> NDArray[np.int64]:
    return np.array([(*one, *(other or _NO_MEMBER)) for one, other in pairs], "<i8").reshape(-1, 4)


def _unpack_links(links: NDArray[Any]) -> dict[Member, Member | None]:
    require(links.dtype == np.int64 and links.shape[1:] == (4,), "ancestors")
    return {(g, i): None if h < 0 else (h, j) for g, i, h, j in links.tolist()}


def _pack_trees(name: str, trees: Sequence[Tree | None]) -> dict[str, NDArray[Any]]:
    present = [tree for tree in trees if tree]
    return {
        f"{name}_sizes": np.array([len(tree or ()) for tree in trees], "<i8"),
        f"{name}_ops": np.concatenate([np.empty(0, "i1"), *(tree.ops for tree in present)]),
        f"{name}_values": np.concatenate([np.empty(0), *(tree.values for tree in present)]),
    }


def _pack_forests(name: str, forests: Sequence[Forest]) -> dict[str, NDArray[Any]]:
    return {
        f"{name}_nodes": np.concatenate([forest.nodes for forest in forests]),
        f"{name}_counts": np.array([len(forest.nodes) for forest in forests]),
        f"{name}_roots": np.array([forest.roots for forest in forests]),
    }


def _pieces(array: NDArray[Any], sizes: NDArray[Any], part: str) -> list[NDArray[Any]]:
    is_list = sizes.dtype == np.int64 and sizes.ndim == array.ndim == 1
    require(is_list and (sizes >= 0).all() and sum(sizes.tolist()) == len(array), part)
    return np.split(array, sizes.cumsum())[:-1]


def _optional_trees(arrays: Arrays, name: str, n_inputs: int) -> list[Tree | None]:
    ops, values, sizes = (arrays[f"{name}_{part}"] for part in ("ops", "values", "sizes"))
    require(ops.dtype == np.int8 and values.dtype == np.float64, "trees")
    pieces = zip(_pieces(ops, sizes, "trees"), _pieces(values, sizes, "trees"), strict=True)
    trees = [Tree(*piece) or None for piece in pieces]
    require(all(tree.is_well_formed(n_inputs) for tree in trees if tree), "trees")
    return trees


def unpack_trees(arrays: Arrays, name: str, n_inputs: int) -> list[Tree]:
    trees = _optional_trees(arrays, name, n_inputs)
    require(all(trees), "trees")
    return [tree for tree in trees if tree]


def describe(data: Data, settings: Settings, seed: int, record_megabytes: float) -> dict[str, Any]:
    return {
        "names": describe_names(data.names),
        "target": data.target,
        "settings": asdict(settings),
        "seed": seed,
        "record_megabytes": record_megabytes,
    }


def pack_data(data: Data) -> dict[str, NDArray[Any]]:
    return {name: getattr(data, name) for name in _ROWS if getattr(data, name) is not None}


def pack(data: Data, record: Record, seed_trees: Sequence[Tree]) -> dict[str, NDArray[Any]]:
    events, ancestors, models = record.events, list(record.ancestors.values()), record.front.models
    kept = [event.population for event in events if event.population]
    # A best tree that is the one before is stored once.
    bests = [None if n and e.best is events[n - 1].best else e.best for n, e in enumerate(events)]
    arrays = pack_data(data)
    if kept:
        arrays |= {
            **_pack_forests("trees", [population.trees for population in kept]),
            **_pack_forests("matches", [population.matches for population in kept]),
            "members": np.array([population.members for population in kept]),
            "variations": np.array([population.variations for population in kept]),
        }
    return arrays | {
        "events": _records(events, _EVENT),
        "front": _records(models, _MODEL),
        "ancestors": _records(ancestors, _ANCESTOR),
        "ancestor_links": _links([(at, one.previous) for at, one in record.ancestors.items()]),
        "last_changes": _links(list(record.last_changes.items())),
        **_pack_trees("seeds", seed_trees),
        **_pack_trees("best", bests),
        **_pack_trees("front", [model.tree for model in models]),
        **_pack_trees("ancestor_parent", [ancestor.parent for ancestor in ancestors]),
        **_pack_trees("ancestor_mate", [ancestor.mate for ancestor in ancestors]),
        **_pack_trees("ancestor_subtree", [ancestor.subtree for ancestor in ancestors]),
    }


def unpack_data(description: Mapping[str, Any], arrays: Arrays) -> Data:
    names, weights = restore_names(description["names"]), arrays.get("weights")
    X_train, y_train, X_test, y_test = (arrays[name] for name in _ROWS[:4])
    for X, y in ((X_train, y_train), (X_test, y_test)):
        is_table = X.dtype == y.dtype == np.float64 and X.shape == (*y.shape, len(names))
        require(is_table and y.ndim == 1 and np.isfinite(X).all() and np.isfinite(y).all(), "rows")
    weights = Data.from_arrays(X_train, y_train, weights=weights).weights
    return Data(X_train, y_train, X_test, y_test, weights, names, str(description["target"]))


def _forests(arrays: Arrays, name: str, n_inputs: int, shape: tuple[int, ...]) -> list[Forest]:
    roots = arrays[f"{name}_roots"]
    nodes = _pieces(arrays[f"{name}_nodes"], arrays[f"{name}_counts"], "populations")
    require(roots.ndim == 2 and len(nodes) == len(roots) == shape[0], "populations")
    require(roots.shape[1] >= shape[1], "populations")
    forests = [Forest(own.copy(), roots[at].copy()) for at, own in enumerate(nodes)]
    require(all(forest.is_well_formed(n_inputs) for forest in forests), "populations")
    return forests


def _are_operators(origins: NDArray[Any]) -> bool:
    return bool(((origins >= 0) & (origins < ELITISM)).all())


def _populations(arrays: Arrays, n_inputs: int, size: int) -> list[Population]:
    if "members" not in arrays:
        return []
    members, variations = arrays["members"], arrays["variations"]
    require(members.shape == variations.shape and members.shape[1:] == (size,), "populations")
    require((members.dtype, variations.dtype) == (MEMBER, VARIATION), "populations")
    limits = {"parent": size, "mate": size, "origin": len(ORIGINS), "outcome": len(OUTCOMES)}
    for name, limit in limits.items():
        require(((variations[name] >= -1) & (variations[name] < limit)).all(), "variations")
    changed = variations[variations["changed"]]
    require(_are_operators(changed["origin"]) and (changed["parent"] >= 0).all(), "variations")
    trees, matches = (
        _forests(arrays, name, n_inputs, members.shape) for name in ("trees", "matches")
    )
    return list(map(Population, trees, matches, map(np.copy, members), map(np.copy, variations)))


def _ancestors(arrays: Arrays, n_inputs: int) -> dict[Member, Ancestor]:
    links = _unpack_links(arrays["ancestor_links"])
    parts = (
        unpack_trees(arrays, "ancestor_parent", n_inputs),
        _optional_trees(arrays, "ancestor_mate", n_inputs),
        unpack_trees(arrays, "ancestor_subtree", n_inputs),
        _keywords(arrays["ancestors"], _ANCESTOR, "ancestors"),
    )
    require(all(len(part) == len(links) for part in parts), "ancestors")
    require(_are_operators(arrays["ancestors"]["origin"]), "ancestors")
    require(all(not to or (to in links and to < at) for at, to in links.items()), "ancestors")
    return {
        member: Ancestor(parent, mate, subtree, previous=links[member], **numbers)
        for member, parent, mate, subtree, numbers in zip(links, *parts, strict=True)
    }


def unpack_record(arrays: Arrays, n_inputs: int, settings: Settings, record: Record) -> None:
    """Fill an empty record."""
    populations = _populations(arrays, n_inputs, settings.population_size)
    numbers, bests = (
        _keywords(arrays["events"], _EVENT, "events"),
        _optional_trees(arrays, "best", n_inputs),
    )
    dropped = len(numbers) - len(populations)
    require(len(bests) == len(numbers) and dropped >= 0, "events")
    require(not numbers or (populations and bests[0]), "events")
    events: list[Generation] = []
    for number, keywords in enumerate(numbers):
        require(0 <= keywords["best_index"] < settings.population_size, "events")
        population = populations[number - dropped] if number >= dropped else None
        best = bests[number] or events[-1].best
        events.append(Generation(number=number, best=best, population=population, **keywords))
    trees, scores = (
        unpack_trees(arrays, "front", n_inputs),
        _keywords(arrays["front"], _MODEL, "models"),
    )
    require(len(trees) == len(scores), "models")
    models = [Model(tree, **score) for tree, score in zip(trees, scores, strict=True)]
    ancestors, last_changes = _ancestors(arrays, n_inputs), _unpack_links(arrays["last_changes"])
    require(all(0 < generation <= dropped for generation, _ in ancestors), "ancestors")
    require(all(not to or to in ancestors for to in last_changes.values()), "ancestors")
    record.restore(events, ancestors, last_changes, models)
