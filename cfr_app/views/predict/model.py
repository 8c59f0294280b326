"""Choosing the model that answers, and how sure and how high its answers should be."""

from collections.abc import Collection
from dataclasses import dataclass
from hashlib import sha256

import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.page import showing_errors
from cfr_app.ui.text import literal
from cfr_app.ui.visitor import visitor_store
from cfr_app.workspace.models import forget_model, keep_model, kept_model, kept_models, model_key
from cfr_core.prediction.loading import READY_MODELS, load_model
from cfr_core.prediction.model import Model, Signature

READY = "ready:"


@dataclass(frozen=True)
class Question:
    """``key`` identifies the model's content."""

    model: Model
    name: str
    key: str
    level: float
    threshold: float

    @property
    def methods(self) -> str:
        intervals = (
            "" if self.model.signature.is_classifier else f" Intervals are conformal, at {self.level:.0%}."
        )
        return self.model.methods() + intervals

    @property
    def is_for_hydrides(self) -> bool:
        return self.model.signature.descriptors == "hydride"

    def footer(self, fixed: dict[str, float]) -> list[str]:
        conditions = [f"{name} = {value:g}" for name, value in fixed.items()]
        caveat = "Not a stability calculation" if self.is_for_hydrides else "From composition, not structure"
        ready = f"Tc Explorer's own for {self.key.removeprefix(READY)}, trained on published data"
        name = ready if self.key.startswith(READY) else self.name
        return [f"Model: {name}", *conditions, caveat if self.model.signature.needs_formula else ""]


def fixed_inputs(signature: Signature, given: Collection[str] = ()) -> dict[str, float]:
    """A box for each numeric input that is not ``given``."""
    with st.container(horizontal=True):
        return {
            name: controls.number(
                f"predict.value.{name}",
                literal(name),
                None,
                None,
                signature.typical[name],
                width=170,
                format="%g",
                step=1.0,
                help="Used for every row.",
            )
            for name in signature.units
            if name not in given
        }


def choose_model() -> Question:
    store = visitor_store()
    offered = {READY + name: f"Ready: {ready.title}" for name, ready in READY_MODELS.items()} | kept_models(
        store
    )
    with st.container(horizontal=True, vertical_alignment="bottom"):
        slot = controls.select(
            "predict.model", "Model", offered, help="Models that you fit on other pages appear here."
        )
        is_ready = slot.startswith(READY)
        model = load_model(slot.removeprefix(READY)) if is_ready else kept_model(store, slot)
        key = slot if is_ready else model_key(store, slot)
        level, threshold = 0.9, model.signature.threshold
        if not model.signature.is_classifier:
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
                f"predict.threshold.{model.signature.title}",
                literal(f"Limit to pass: {model.signature.title}"),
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
    return Question(model, offered[slot], key, level, threshold)


def _open_model_file() -> None:
    upload = controls.new_upload(
        "predict.open",
        "Open a saved model",
        help="A file downloaded from another page.",
    )
    if upload:
        with showing_errors():
            name, content = upload
            model, key = load_model(content), sha256(content).hexdigest()[:16]
            keep_model(visitor_store(), f"file-{key}", f"File: {name}", model, key)
            controls.choose({"predict.model": f"file-{key}"})
            st.rerun()
