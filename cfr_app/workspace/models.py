"""The fitted and opened models that a visitor keeps for the Predict page and the workspace."""

from typing import Any

from cfr_app.workspace.store import Store


def kept_models(store: Store) -> dict[str, str]:
    """Labels by slot. They live among the choices, so listing them loads no model."""
    stored = store.names()
    return {
        slot: entry["label"]
        for slot, entry in store.choice("models", {}).items()
        if f"model.{slot}" in stored
    }


def keep_model(store: Store, slot: str, label: str, model: Any, key: str) -> None:
    """``key`` identifies the model's content, so that an unchanged model is not written again."""
    index, entry = store.choice("models", {}), {"label": label, "key": key}
    if index.get(slot) != entry or f"model.{slot}" not in store.names():
        store.put(f"model.{slot}", model)
        store.choose({"models": {**index, slot: entry}})


def kept_model(store: Store, slot: str) -> Any:
    return store.get(f"model.{slot}")


def forget_model(store: Store, slot: str) -> None:
    store.choose(
        {"models": {name: entry for name, entry in store.choice("models", {}).items() if name != slot}}
    )
    store.delete(f"model.{slot}")


def model_key(store: Store, slot: str) -> str:
    return store.choice("models")[slot]["key"]
