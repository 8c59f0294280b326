"""Magpie features against matminer, parsing included: ``python benchmarks/descriptors.py MATMINER_PYTHON``.

matminer conflicts with pandas 3, so it runs in the environment of the given interpreter. Needs SuperCon.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from measuring import best_seconds

from cfr_core import featurize
from cfr_core.datasets import load_dataset

PEER = """
import sys, time, numpy as np
from pymatgen.core import Composition
from matminer.featurizers.base import MultipleFeaturizer
from matminer.featurizers.composition import ElementProperty, IonProperty, Stoichiometry, ValenceOrbital
parts = [Stoichiometry(), ElementProperty.from_preset("magpie")]
parts += [ValenceOrbital(props=["frac"]), IonProperty(fast=True)]
featurizer, formulas = MultipleFeaturizer(parts), sys.stdin.read().split()
started = time.perf_counter()
rows = [featurizer.featurize(Composition(formula)) for formula in formulas]
print(time.perf_counter() - started)
np.save(sys.argv[1], np.array(rows, float))
"""


def main(peer_python: str) -> None:
    formulas = load_dataset("supercon").formulas.tolist()
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "features.npy"
        command = [peer_python, "-W", "ignore", "-c", PEER, output]
        peer = float(subprocess.check_output(command, input="\n".join(formulas), text=True))
        expected = np.load(output)
    own = best_seconds(lambda: featurize(formulas, "magpie"))
    print(f"{len(formulas):,} formulas: {own:.3f} s against {peer:.1f} s, {peer / own:.0f}x")
    differing = ~np.isclose(featurize(formulas, "magpie"), expected, rtol=1e-6, atol=1e-12)
    odd = [formula for formula, row in zip(formulas, differing, strict=True) if row.any()]
    print(
        f"{len(odd)} rows differ, {sum('D' in f.replace('Dy', '') for f in odd)} "
        f"of them with deuterium: {odd[:20]}"
    )
    for name in ("hamidieh", "magpie", "hydride"):
        print(
            f"{name}, ten times as many: "
            f"{best_seconds(lambda name=name: featurize(formulas * 10, name), 1):.2f} s"
        )


if __name__ == "__main__":
    main(sys.argv[1])
