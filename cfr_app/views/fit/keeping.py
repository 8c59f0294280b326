"""The model fitted to all rows: its downloads, and its places among the models that Predict offers."""

from collections.abc import Callable

import pandas as pd
import streamlit as st

from cfr_app.ui.display import download
from cfr_app.ui.page import predict_button
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_app.workspace.models import keep_model, kept_models
from cfr_core.datasets import Dataset
from cfr_core.prediction.model import Model
from cfr_core.storage import digest, dumps
from cfr_core.tables import to_csv


def offer_model(
    model: Model, name: str, dataset: Dataset, key: str, predictions: Callable[[], pd.DataFrame]
) -> None:
    """``key`` identifies the model's content."""
    slot = name.lower()
    keep_model(visitor_store(), slot, f"Your latest {name} fit: {dataset.name}", model, key)
    with st.container(horizontal=True, vertical_alignment="center"):
        download("Predictions", lambda: to_csv(predictions()), "predictions.csv")
        download(
            "Model",
            lambda: dumps(model, "model"),
            f"{slot}.tcmodel",
            help="Refitted on all rows. It includes them, to show as neighbours.",
        )
        with st.popover("Keep under a name", icon=":material/bookmark:"):
            _keep_named(model, key)
        predict_button(slot)


def _keep_named(model: Model, key: str) -> None:
    """A named model has a slot that no later fit writes to."""
    with st.form("fit.keep", border=False):
        name = st.text_input("Name", key="fit.name", max_chars=80, help="Later fits leave it alone.").strip()
        if not st.form_submit_button("Keep"):
            return
    slot = f"named-{digest(name)[:12]}"
    if not name:
        st.warning("Type a name first.")
    elif slot in kept_models(visitor_store()):
        st.warning(literal(f"A model named {name} exists. Choose another name, or forget it on Predict."))
    else:
        keep_model(visitor_store(), slot, name, model, key)
        st.success(literal(f"Predict now offers {name}."))
