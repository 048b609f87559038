"""Well-formed files with wrong contents, and everything that a user might do with one.

    python -m tests.storage.damaging FIRST_SEED LAST_SEED

runs a longer campaign than the tests do. NUMBA_BOUNDSCHECK=1, with an empty NUMBA_CACHE_DIR,
shows a kernel that leaves its arrays.
"""

import io
import json
import random
import sqlite3
import sys
import tempfile
import traceback
import warnings
import zipfile
from contextlib import closing, suppress
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np

import sbviz
from sbviz.runs.chains import ChainRun

X, Y = sbviz.load_dataset("pendulum")
X["shape"] = np.resize(["ball", "cube", "rod"], len(X))
NUMBERS = [0, 1, -1, -2, 2, 3, 7, 100, 10**6, 2**31, 2**63 - 1, -(2**63), 0.5, 1e308]
NUMBERS += [np.nan, np.inf, -np.inf]
VALUES = [*NUMBERS, 10**400, None, True, "", "x", "nan", "+", [], [0], [[]], [1, "a"], {}, {"a": 1}]


def symbolic(algorithm="auto", **options):
    options = {"generations": 4, "population_size": 10, "max_nodes": 30} | options
    return sbviz.SymbolicRegressor(algorithm, **options).fit(X, Y)


def bayesian(leaf, **options):
    options = {"moves": 200, "chains": 2, "draws": 20} | options
    return sbviz.BayesianTreeRegressor(leaf, **options).fit(X, Y)


def short_of_memory():
    rates = {"rdo": 0.4, "agx": 0.2, "crossover": 0.2, "mutation": 0.2}
    settings = sbviz.Settings(population_size=10, max_nodes=30, operator_rates=rates)
    data = sbviz.Data.from_arrays(X, Y, test_share=0.2, weights=np.arange(len(Y)) % 3)
    run = sbviz.Run(data, settings, record_megabytes=0.035, seed_formulas=["length*2"])
    list(run.advance(12))
    assert 0 < run.first_kept < 12
    return run


MAKERS = {
    "model": symbolic,
    "run": short_of_memory,
    "auto-run": lambda: symbolic().run_,
    "linear-tree": partial(bayesian, "linear"),
    "gp-tree": partial(bayesian, "gp"),
    "chains": lambda: bayesian("constant", mix="all", tempering=True, rungs=2).run_,
    "gp-chains": lambda: bayesian("gp", moves=40).run_,
    "study": None,
}


def make(kind, path):
    if kind == "study":
        algorithms = ["sgp(population_size=10)", "linear"]
        options = {"seeds": 2, "generations": 2, "n_jobs": 1, "progress": False}
        sbviz.compare({"swing": (X, Y)}, algorithms, store=path, **options)
        return (path / "study.sqlite").read_bytes()
    sbviz.save(MAKERS[kind](), path)
    return path.read_bytes()


def wrong_json(value, chance):
    """The value with one part, at any depth, replaced or left out."""
    if not (isinstance(value, dict | list) and value) or chance.random() < 0.1:
        return chance.choice(VALUES)
    key = chance.choice(list(value) if isinstance(value, dict) else range(len(value)))
    if chance.random() < 0.1:
        del value[key]
    else:
        value[key] = wrong_json(value[key], chance)
    return value


def wrong_array(array, chance):
    if not array.size or chance.random() < 0.2:
        return chance.choice(
            [
                *(array[:-1], array[:0], array[::-1], array[None], array[..., :-1], np.zeros(3)),
                *(np.concatenate([array, array]), np.asfortranarray(array), np.zeros_like(array)),
                *(np.zeros(array.shape, kind) for kind in ("U1", "f4", "i8", ">f8", "c16")),
            ]
        )
    field = array[chance.choice(array.dtype.names)] if array.dtype.names else array
    places = chance.choice([slice(None), -1, *chance.choices(range(field.size), k=3)])
    field.flat[places] = np.array(chance.choice(NUMBERS)).astype(field.dtype)
    return array


def write_wrong_file(whole, path, chance):
    with zipfile.ZipFile(io.BytesIO(whole)) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    name = "sbviz.json" if chance.random() < 0.3 else chance.choice(list(members))
    if name == "sbviz.json":
        manifest = json.loads(members[name])
        part = manifest if chance.random() < 0.1 else manifest["content"]
        wrong_json(part, chance)
        members[name] = json.dumps(manifest)
    elif chance.random() < 0.05:
        del members[name]
    else:
        np.save(buffer := io.BytesIO(), wrong_array(np.load(io.BytesIO(members[name])), chance))
        members[name] = buffer.getvalue()
    with zipfile.ZipFile(path, "w") as archive:
        for member in members.items():
            archive.writestr(*member)
    return name


def write_wrong_store(whole, path, chance):
    path.write_bytes(whole)
    with closing(sqlite3.connect(path)) as database, database, suppress(sqlite3.IntegrityError):
        table = chance.choice(["conditions", "datasets", "algorithms", "seeds", "runs"])
        cursor = database.execute(f"SELECT rowid, * FROM {table}")
        row, place = chance.choice(cursor.fetchall()), chance.randrange(1, len(cursor.description))
        column, value = cursor.description[place][0], row[place]
        if chance.random() < 0.1:
            database.execute(f"DELETE FROM {table} WHERE rowid = ?", row[:1])
            return table
        if chance.random() < 0.3 or column not in ("value", "columns", "description"):
            value = chance.choice([None, "x", -1, 0.5, b"", b"\xff" * 8, value and value * 2])
            if isinstance(row[place], bytes) and chance.random() < 0.7:
                value = wrong_array(np.frombuffer(row[place]).copy(), chance).tobytes()
        else:
            value = json.dumps(wrong_json(json.loads(value), chance))
        database.execute(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", (value, row[0]))
    return table


def write_changed_bytes(whole, path, chance):
    content, place = bytearray(whole), chance.randrange(len(whole))
    # Tables of contents stand at the ends, and nearly all else has a checksum.
    place = chance.choice([place, place % 200, len(whole) - 1 - place % 200])
    content[place : place + chance.choice([1, 1, 1, 0, 9, len(whole)])] = chance.randbytes(1)
    path.write_bytes(content)
    return f"byte {place}"


def uses_of_model(model):
    yield from (partial(model.predict, X), model._repr_html_, partial(repr, model))
    if isinstance(model, sbviz.SymbolicRegressor):
        yield from (model.formula_.python, lambda: model.use(9).predict(X))
        yield model.formula_.spreadsheet
    else:
        yield from (partial(model.predict_interval, X[:3]), partial(model.log_score, X, Y))
        yield from (model.problems, partial(str, model.tree_))
        yield lambda: (sbviz.trace_figure(model.trace_), sbviz.rules_drawing(model.tree_).svg())


def uses_of_run(run):
    yield lambda: (repr(run), run.history, run.best(), run.front, run.members(-1))
    yield from (run.ancestry, lambda: (change := run.last_change()) and change.offspring)
    for generation, index in [(-1, 3), (-1, 9), (-2, 5), (1, 4), (run.first_kept, 0)]:
        yield lambda at=(generation, index): run.variation(*at).offspring
    yield lambda: (list(run.advance(2)), run.ancestry(), run.front)
    yield lambda: sbviz.SymbolicRegressor.from_run(run).predict(X)


def uses_of_chains(run):
    yield lambda: (repr(run), run.history, run.acceptance, run.current_tree(), run.diagnostics)
    yield from (run.move, partial(run.move, 0, 3), partial(run.find_move, "grow"))
    yield lambda: list(islice(run.advance(), 2))
    yield lambda: sbviz.BayesianTreeRegressor.from_run(run).predict_interval(X[:3])


def uses_of_study(study):
    yield lambda: (study.summary(), study.results, study.problems())
    yield from (lambda: study.table().to_markdown(), partial(sbviz.study_report, study))


def try_one(kind, whole, folder, seed):
    """Damage a file in one way, then load and use it. Only our own errors are let pass."""
    chance, is_study = random.Random(f"{kind} {seed}"), kind == "study"
    path = folder / ("study.sqlite" if is_study else "damaged.sbviz")
    write = write_wrong_store if is_study else write_wrong_file
    with np.errstate(all="ignore"), warnings.catch_warnings(action="ignore"):
        damaged = (write_changed_bytes if seed % 8 == 0 else write)(whole, path, chance)
        try:
            loaded = sbviz.load_study(folder) if is_study else sbviz.load(path)
        except sbviz.SbvizError:
            return "refused"
        by_type = {sbviz.Run: uses_of_run, ChainRun: uses_of_chains}
        for use in by_type.get(type(loaded), uses_of_study if is_study else uses_of_model)(loaded):
            try:
                use()
            except sbviz.SbvizError:
                continue
            except Exception as error:
                error.add_note(f"In a {kind} with seed {seed}, which damages {damaged}")
                raise
    return "used"


if __name__ == "__main__":
    first, last = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as name:
        for kind in MAKERS:
            whole = make(kind, Path(name, kind))
            for seed in range(first, last):
                try:
                    try_one(kind, whole, Path(name), seed)
                except Exception:  # noqa: BLE001 (each is a finding)
                    traceback.print_exc(limit=-2)
