"""Does `auto` recover noise-free textbook formulas, and a constant from pure noise?

    python -m benchmarks.laws [SEED]

A law is recovered if the formula is exact on new rows, from a box half as wide again, and has at
most two nodes more than the law as it is written here.
"""

import sys

import numpy as np
import pandas as pd

import sbviz
from sbviz.gp.functions import FUNCTIONS
from sbviz.gp.problem import nmse

ROWS = 200
LAWS = [
    # Nguyen
    ("x*x*x + x*x + x", -1, 1),
    ("x*(1 + x*(1 + x*(1 + x)))", -1, 1),
    ("sin(x*x)*cos(x) - 1", -1, 1),
    ("sin(x) + sin(x + x*x)", -1, 1),
    ("log(x + 1) + log(x*x + 1)", 0, 2),
    ("sqrt(x)", 0, 4),
    ("sin(x) + sin(y*y)", 0, 1),
    ("2*sin(x)*cos(y)", 0, 1),
    ("exp(y*log(x))", 0.1, 1),
    # Keijzer
    ("0.3*x*sin(6.283*x)", -1, 1),
    ("log(x)", 1, 100),
    ("log(x + sqrt(x*x + 1))", 0, 10),
    ("x*y + sin((x - 1)*(y - 1))", -3, 3),
    ("6*sin(x)*cos(y)", -3, 3),
    ("8/(2 + x*x + y*y)", -3, 3),
    # Feynman
    ("0.3989*exp(-0.5*t*t)", 1, 3),
    ("sqrt(square(a - b) + square(c - d))", 1, 5),
    ("m/sqrt(1 - square(v/10))", 1, 5),
    ("a*x + b*y + c*z", 1, 5),
    ("q*p/(12.566*s*r*r)", 1, 5),
    ("q*(f + b*v*sin(t))", 1, 5),
    ("0.5*m*(square(u) + square(v) + square(w))", 1, 5),
    ("g*m*n*(1/s - 1/r)", 1, 5),
    ("(m*r + n*s)/(m + n)", 1, 5),
    ("r*f*sin(t)", 1, 5),
    ("1/(1/d + n/f)", 1, 5),
    ("n*k*t*log(v/u)", 1, 5),
    ("n*exp(-1*m*x/t)", 1, 3),
    ("p*v/(g - 1)", 2, 5),
    ("2.5*u*v + 3", -5, 5),
]


def table(law, low, high, random):
    X = pd.DataFrame(random.uniform(low, high, (ROWS, len(law.names))), columns=law.names)
    return X, law.predict(X)


def recovery(text, low, high, seed):
    """Whether the law is recovered, and the formula found."""
    law, random = sbviz.parse(text), np.random.default_rng(seed)
    needed = {FUNCTIONS[op].name for op in law.tree.ops if op >= 0}
    model = sbviz.SymbolicRegressor("auto", functions=needed | {"+", "-", "*"}, random_state=seed)
    found = model.fit(*table(law, low, high, random)).formula_
    X, y = table(law, low, high + (high - low) / 2, random)
    return nmse(y, found.predict(X)) < 1e-12 and found.n_nodes <= law.n_nodes + 2, found


def main(seed):
    recovered = 0
    for text, low, high in LAWS:
        is_recovered, found = recovery(text, low, high, seed)
        recovered += is_recovered
        print("yes" if is_recovered else "NO ", text, " → ", f"{found:.6g}"[:110], flush=True)
    print(f"Recovered {recovered} of {len(LAWS)}")
    random, shapes = np.random.default_rng(seed), [(30, 2), (100, 5), (300, 10), (1000, 3)] * 3
    sizes = [
        sbviz.SymbolicRegressor("auto", random_state=seed)
        .fit(random.normal(size=shape), random.normal(size=shape[0]))
        .n_nodes_
        for shape in shapes
    ]
    print(f"Pure noise gave a constant for {sizes.count(1)} of {len(sizes)} tables")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 100)
