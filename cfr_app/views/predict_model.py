"""Choosing the model that answers, and how sure and how high its answers should be."""

from dataclasses import dataclass
from hashlib import sha256

import streamlit as st

from cfr_app.answering import BUNDLED_MODELS, Answerer, answerer_for, bundled_answerer
from cfr_app.models import forget_model, keep_model, kept_model, kept_models, model_key
from cfr_app.ui import controls
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_core.storage import MAX_ARCHIVE_BYTES, loads

_READY = "ready:"


@dataclass(frozen=True)
class Asked:
    """``key`` identifies the model's content."""

    model: Answerer
    key: str
    level: float
    threshold: float

    @property
    def methods(self) -> str:
        return self.model.methods + f" Intervals are conformal, at {self.level:.0%}." * (
            not self.model.is_classifier
        )


def choose_model() -> Asked:
    store = visitor_store()
    offered = {_READY + name: label for name, label in BUNDLED_MODELS.items()} | kept_models(store)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        slot = controls.select(
            "predict.model", "Model", offered, help="Models that you fit on other pages appear here."
        )
        is_ready = slot.startswith(_READY)
        model = (
            bundled_answerer(slot.removeprefix(_READY)) if is_ready else answerer_for(kept_model(store, slot))
        )
        key = slot if is_ready else model_key(store, slot)
        level, threshold = 0.9, model.threshold
        if not model.is_classifier:
            levels = {share: f"{share:.0%}" for share in (0.5, 0.8, 0.9, 0.95)}
            level = controls.select(
                "predict.level",
                "Interval",
                levels,
                level,
                width=110,
                help="How often the interval should hold the measured value.",
            )
            threshold = controls.number(
                f"predict.threshold.{model.title}",
                literal(f"Class limit: {model.title}"),
                None,
                None,
                threshold,
                width=180,
                format="%g",
                step=1.0,
                help="Each row gets its probability of reaching this.",
            )
        with st.popover("Model files", icon=":material/folder_open:"):
            _open_model_file()
            if not is_ready and st.button("Forget the chosen model", help="Remove it from your stored work."):
                forget_model(store, slot)
                st.rerun()
    if slot == _READY + "superconductors":
        st.caption(
            "This model knows only superconductors with Tc ≥ 10 K: it says how high Tc would "
            "be, not whether a compound superconducts."
        )
    return Asked(model, key, level, threshold)


def _open_model_file() -> None:
    upload = controls.new_upload(
        "predict.open",
        "Open a saved model",
        help="A file downloaded from another page.",
        max_upload_size=MAX_ARCHIVE_BYTES >> 20,
    )
    if upload:
        with showing_errors():
            name, content = upload
            model, key = loads(content, "model"), sha256(content).hexdigest()[:16]
            answerer_for(model)
            keep_model(visitor_store(), f"file-{key}", f"File: {name}", model, key)
            controls.choose({"predict.model": f"file-{key}"})
            st.rerun()
