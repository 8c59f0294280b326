"""The fitted and opened models that a visitor keeps for the Predict page and the workspace."""

from typing import Any

from cfr_app.workspace.store import Store, other_maker, updating
from cfr_core.storage import digest
from cfr_core.version import __version__


def _index(store: Store) -> dict[str, dict[str, str]]:
    """It lives among the choices, so listing the models loads none. If they are lost, the models stay."""
    index = store.choice("models", {})
    stored = [name.removeprefix("model.") for name in store.names() if name.startswith("model.")]
    return {slot: entry for slot, entry in index.items() if slot in stored} | {
        slot: _recovered(store, slot) for slot in stored if slot not in index
    }


def _recovered(store: Store, slot: str) -> dict[str, str]:
    key = digest(str(store.folder), slot, store.size(f"model.{slot}"))
    return {"label": f"Recovered model {key[:4]}: {slot}", "key": key, "made_by": __version__}


def _label(entry: dict[str, str]) -> str:
    return f"{entry['label']} (version {maker})" if (maker := other_maker(entry)) else entry["label"]


def kept_models(store: Store) -> dict[str, str]:
    """Labels by slot."""
    return {slot: _label(entry) for slot, entry in _index(store).items()}


def keep_model(store: Store, slot: str, label: str, model: Any, key: str) -> None:
    """``key`` identifies the model's content, so that an unchanged model is not written again.

    ``label`` names the kind of model and its data, never its settings: only a model with the same label
    is replaced. Any other in this slot moves to one of its own, as its data may be gone.
    """
    with updating:
        index = _index(store)
        if slot in index and index[slot]["key"] == key:
            return
        if slot in index and _label(index[slot]) != label:
            aside = _slot_aside(slot, _label(index[slot]))
            store.rename(f"model.{slot}", f"model.{aside}")
            index[aside] = index.pop(slot)
            store.choose({"models": dict(index)})
        store.put(f"model.{slot}", model)
        store.choose({"models": {**index, slot: {"label": label, "key": key, "made_by": __version__}}})
        if (superseded := _slot_aside(slot, label)) in index:
            forget_model(store, superseded)


def _slot_aside(slot: str, label: str) -> str:
    return f"{slot}-{digest(label)[:8]}"


def kept_model(store: Store, slot: str) -> Any:
    return store.get(f"model.{slot}")


def forget_model(store: Store, slot: str) -> None:
    store.delete(f"model.{slot}")
    store.choose({"models": _index(store)})


def model_key(store: Store, slot: str) -> str:
    return _index(store)[slot]["key"]
