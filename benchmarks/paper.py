"""Our medians beside the paper's Tables 4, 5 and 6, and the numbers behind each of its claims.

    sbviz compare paper --generations 100 --store by-generations
    sbviz compare paper --max-seconds 2 --store by-time
    python -m benchmarks.paper by-generations by-time

It prints Markdown and runs nothing. Of an unfinished study it takes the seeds that are complete.
"""

import argparse
import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

import sbviz
from sbviz.study.record import Study
from sbviz.study.table import markdown_table, three_digits
from sbviz.study.trials import MEASURES

PAPER = tomllib.loads(Path(__file__).with_name("paper_tables.toml").read_text("utf-8"))
TRAIN, TEST = ERRORS = "train_nmse", "test_nmse"
FULL = "rdo+ls+xls"


def complete_seeds(store):
    study = sbviz.load_study(store)
    plan, counts = study.plan, study.results["seed"].value_counts()
    seeds = sorted(counts.index[counts == len(plan.datasets) * len(plan.algorithms)])
    if not seeds:
        raise SystemExit(f"No seed is complete in {store}: {study.summary()}")
    print(f"{study.summary()}. Used: the {len(seeds)} complete seeds.\n")
    for problem in study.problems():
        print(f"{problem}\n")
    return Study(replace(plan, seeds=tuple(seeds)), study.finished)


class Experiment:
    """Our runs of the algorithms in one of the paper's tables."""

    def __init__(self, study, number):
        self.number, paper = number, PAPER[str(number)]
        self.algorithms, self.datasets = paper["algorithms"], list(paper["medians"])
        chosen = {"datasets": self.datasets, "algorithms": self.algorithms}
        self.runs = study.select(**chosen)
        self.ours = {measure: study.table(measure, **chosen) for measure in ERRORS}
        columns = pd.MultiIndex.from_product([ERRORS, self.algorithms])
        self.theirs = pd.DataFrame(paper["medians"].values(), self.datasets, columns)
        self.their_best = pd.Series(paper["best"], columns)

    def print_tables(self):
        for measure, table in self.ours.items():
            print(f"### Table {self.number}, {MEASURES[measure]}: ours (the paper's)\n")
            theirs, rows = self.theirs[measure], [["Data set", *self.algorithms]]
            for dataset in self.datasets:
                cells = zip(
                    *(t.loc[dataset] for t in (table.medians, table.best, theirs)), strict=True
                )
                rows.append([dataset, *(beside(*cell) for cell in cells)])
            counts = zip(table.best.sum(), self.their_best[measure], strict=True)
            rows.append(["Times best", *(f"{ours} ({paper})" for ours, paper in counts)])
            ratios = table.medians / theirs
            rows.append(["Ours / paper", *(f"{geometric_mean(ratios[a]):.2f}" for a in ratios)])
            higher = ratios.stack().loc[lambda ratio: ratio > 1.1]
            listed = ", ".join(f"{a} on {dataset} ({r:.2f})" for (dataset, a), r in higher.items())
            print(f"{markdown_table(rows)}\n\n{table.caption} The last row is a geometric mean.")
            print(f"More than 10% above the paper: {listed or 'none'}.\n")

    def duel(self, first, second, measure=TRAIN):
        """How often one algorithm's median is below another's, and how often significantly."""
        table, theirs = self.ours[measure], self.theirs[measure]
        wins, losses = (self.beats(*pair, measure) for pair in ((first, second), (second, first)))
        lower = (table.medians[first] < table.medians[second]).sum()
        return (
            f"{MEASURES[measure]}, {first} against {second}: lower median on {lower} sets "
            f"(paper {(theirs[first] < theirs[second]).sum()}); significantly better on "
            f"{self.listed(wins)}, worse on {self.listed(losses)}; ratio "
            f"{geometric_mean(table.medians[first] / table.medians[second]):.2f} "
            f"(paper {geometric_mean(theirs[first] / theirs[second]):.2f})"
        )

    def duels(self, first, second):
        return [self.duel(first, second, measure) for measure in ERRORS]

    def beats(self, first, second, measure):
        tests = self.ours[measure].tests
        return list(tests["dataset"][(tests["better"] == first) & (tests["worse"] == second)])

    def listed(self, datasets):
        if len(datasets) in (0, len(self.datasets)):
            return str(len(datasets))
        if 2 * len(datasets) <= len(self.datasets):
            return f"{len(datasets)} ({', '.join(datasets)})"
        return f"{len(datasets)} (not {', '.join(d for d in self.datasets if d not in datasets)})"

    def on(self, dataset, first, second, measure):
        ours, theirs = self.ours[measure].medians.loc[dataset], self.theirs[measure].loc[dataset]
        tests = self.ours[measure].tests.set_index(["dataset", "first", "second"])["p_corrected"]
        values = (f"{name} {beside(ours[name], False, theirs[name])}" for name in (first, second))
        p = tests[dataset, *sorted((first, second), key=self.algorithms.index)]
        return f"{MEASURES[measure]} on {dataset}: {', '.join(values)}; corrected p {p:.2g}"

    def times_best(self, measure):
        ours, theirs = self.ours[measure].best, self.their_best[measure]
        counts = (f"{a} {ours[a].sum()} (paper {theirs[a]})" for a in self.algorithms)
        beaten = self.listed(list(ours.index[~ours[FULL]]))
        return (
            f"times best in {MEASURES[measure]}: {', '.join(counts)}; {FULL} is beaten on {beaten}"
        )

    def quantile(self, measure, share=0.5):
        return self.runs.groupby(["dataset", "algorithm"])[measure].quantile(share).unstack()

    def spread(self, measure, *, relative):
        spreads = self.quantile(measure, 0.75) - self.quantile(measure, 0.25)
        title = f"interquartile range of {MEASURES[measure]}{' / median' * relative}"
        return by_algorithm(title, spreads / self.quantile(measure) if relative else spreads)


def beside(ours, is_best, theirs):
    return f"{'**' * is_best}{three_digits(ours)}{'**' * is_best} ({theirs:#.2g})".replace(
        ".)", ")"
    )


def geometric_mean(values):
    with np.errstate(divide="ignore"):
        return float(np.exp(np.log(values).mean()))


def by_algorithm(title, table):
    means = (f"{name} {three_digits(geometric_mean(table[name]))}" for name in table)
    return f"{title}: {', '.join(means)}"


def scaling_claims(four):
    return {
        "Independent scaling is significantly better than none: on all 10 sets in training, and on "
        "9 in test": four.duels("rdo+ils", "rdo"),
        "Scaling in synergy is significantly better than none on all sets, and than independent "
        "scaling on 8": [*four.duels("rdo+ls", "rdo"), *four.duels("rdo+ls", "rdo+ils")],
    }


def generation_claims(five):
    seconds = five.quantile("cpu_seconds")
    slowdown = seconds["rdo"] / seconds["sgp"]
    return {
        "RDO and SGP are each better on half the sets; on tower and yacht SGP is much worse": [
            five.duel("rdo", "sgp"),
            *(five.on(dataset, "rdo", "sgp", TRAIN) for dataset in ("tower", "yacht")),
        ],
        "rdo+ls is better than sgp+ls on all sets but yacht": five.duels("rdo+ls", "sgp+ls"),
        "The two with scaled search are consistently best, and rdo+ls+xls slightly better": [
            five.duel("rdo+xls", "rdo+ls"),
            five.duel("rdo+xls", "sgp+ls"),
            *five.duels(FULL, "rdo+xls"),
            *map(five.times_best, ERRORS),
        ],
        "Both vary less between runs than rdo and rdo+ls": [
            five.spread(TRAIN, relative=relative) for relative in (False, True)
        ],
        "Test errors are typically similar to training errors": [
            by_algorithm("our test / training", five.ours[TEST].medians / five.ours[TRAIN].medians),
            by_algorithm("the paper's", five.theirs[TEST] / five.theirs[TRAIN]),
        ],
        "On wine_red rdo+ls+xls overfits slightly, and sgp+ls is preferable in test": [
            five.on("wine_red", FULL, "sgp+ls", measure) for measure in ERRORS
        ],
        "RDO takes about 20 times as long as SGP on yacht, and 100 times on tower": [
            f"median CPU seconds on {dataset}: rdo {seconds['rdo'][dataset]:.3g}, "
            f"sgp {seconds['sgp'][dataset]:.3g}; ratio {slowdown[dataset]:.3g}"
            for dataset in ("yacht", "tower")
        ],
        "Scaling makes RDO slower on average, but by little next to the gap to SGP": [
            by_algorithm("median CPU seconds", seconds)
        ],
        "The times of rdo and rdo+ls vary more": [five.spread("cpu_seconds", relative=True)],
    }


def time_claims(six):
    nodes = six.runs.groupby("algorithm")["nodes"].mean()
    return {
        "In equal time, RDO is markedly worse than SGP": six.duels("rdo", "sgp"),
        "In equal time, rdo+ls is worse than sgp+ls": six.duels("rdo+ls", "sgp+ls"),
        "sgp+ls comes close to scaled search, but is often significantly worse": [
            *six.duels("sgp+ls", "rdo+xls"),
            *six.duels("sgp+ls", FULL),
        ],
        "rdo+ls+xls is the best in training, and rdo+xls second": [
            six.times_best(TRAIN),
            six.duel(FULL, "rdo+xls"),
        ],
        "In test, rdo+ls+xls is beaten on only 2 sets, and sgp+ls is among the best on 3": [
            six.times_best(TEST)
        ],
        "The trees of rdo+ls+xls are 1.1 times as large as those of sgp+ls (360 and 325 nodes)": [
            (
                f"mean nodes with root scaling: {nodes[FULL]:.0f} and {nodes['sgp+ls']:.0f}; "
                f"ratio {nodes[FULL] / nodes['sgp+ls']:.2f}"
            )
        ],
    }


def print_part(title, store, claims_of_tables):
    print(f"## {title}\n")
    study = complete_seeds(store)
    cpu, wall = study.results[["cpu_seconds", "seconds"]].sum() / 60
    print(f"These runs took {cpu:.1f} CPU minutes, and {wall:.1f} minutes of wall time.\n")
    last = study.curves.groupby(["dataset", "algorithm", "seed"], sort=False)["generation"].max()
    reached = last.groupby(["dataset", "algorithm"]).median().unstack()
    print(f"{by_algorithm('Median generations reached', reached)}.\n")
    for number, claims in claims_of_tables.items():
        experiment = Experiment(study, number)
        experiment.print_tables()
        print(f"### The claims around Table {number}\n")
        print("Figures that span the data sets are geometric means over them.\n")
        for claim, evidence in claims(experiment).items():
            print(f"- **{claim}.**", *(f"  - {line}" for line in evidence), sep="\n")
        print()


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("by_generations", help="the store of the study with 100 generations")
    parser.add_argument("by_time", nargs="?", help="the store of the study with a time budget")
    stores = parser.parse_args()
    print_part(
        "A budget of generations", stores.by_generations, {4: scaling_claims, 5: generation_claims}
    )
    if stores.by_time:
        print_part("A budget of time", stores.by_time, {6: time_claims})


if __name__ == "__main__":
    main()
