"""Who is looking: a private key, kept in a cookie, picks the folder, so a shared link reveals nothing."""

from contextlib import suppress

import streamlit as st

from cfr_app.workspace.earlier import take_over, tidy
from cfr_app.workspace.keys import folder_of, is_key, key_from_link, new_key
from cfr_app.workspace.store import Store
from cfr_core.errors import StorageError

COOKIE = "tc_explorer_visitor"
_COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; every visit renews it


def visitor_key() -> str:
    if COOKIE not in st.session_state:
        use_key(_arriving_key())
    return st.session_state[COOKIE]


def _arriving_key() -> str:
    known = st.context.cookies.get(COOKIE, "")
    key = known if is_key(known) else new_key()
    owner = key_from_link(st.query_params.get("key", ""))
    if owner and owner != key:
        # What this browser did before it met the link comes along. If it cannot, the browser keeps its key.
        with suppress(StorageError):
            if folder_of(key).exists():
                take_over(Store(folder_of(owner)), Store(folder_of(key)))
            return owner
    return key


def use_key(key: str) -> None:
    tidy(Store(folder_of(key)))
    st.session_state[COOKIE] = key


def visitor_store() -> Store:
    return Store(folder_of(visitor_key()))


def cookie_script() -> str:
    """Also takes the key out of the address bar, from where it would be copied and projected."""
    script = (
        f'document.cookie = "{COOKIE}={visitor_key()}; path=/; max-age={_COOKIE_SECONDS}; samesite=lax"'
        ' + (location.protocol === "https:" ? "; secure" : "");'
    )
    st.query_params.pop("key", None)
    return script
