"""Rebuild the model that the Predict page opens with: the hybrid on all the bundled superconductors."""

import numpy as np

from cfr_core import HybridCFR
from cfr_core.datasets import load_dataset
from cfr_core.prediction.loading import READY_SUPERCONDUCTORS
from cfr_core.prediction.predictor import Predictor
from cfr_core.storage import save


def main() -> None:
    dataset = load_dataset("bundled")
    model = HybridCFR().fit(dataset.matrix, dataset.target, dataset.groups)
    note = (
        "It trained on every row, all with Tc of 10 K or more; intervals "
        "were calibrated on held-out compounds."
    )
    predictor = Predictor.of(model, model.calibration_, dataset, np.arange(len(dataset)), note)
    save(predictor, READY_SUPERCONDUCTORS, "model")


if __name__ == "__main__":
    main()
