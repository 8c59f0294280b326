"""Who is looking: a random token in a cookie picks the folder, so a shared link reveals nothing."""

import re
import secrets
from hashlib import sha256

import streamlit as st

from cfr_app.locations import home_folder
from cfr_app.workspace.store import Store

COOKIE = "tc_explorer_visitor"
_COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow; every visit renews it


def _token() -> str:
    if COOKIE not in st.session_state:
        known = st.context.cookies.get(COOKIE)
        is_ours = isinstance(known, str) and re.fullmatch("[0-9a-f]{32}", known)
        st.session_state[COOKIE] = known if is_ours else secrets.token_hex(16)
    return st.session_state[COOKIE]


def visitor_store() -> Store:
    # Hashed, so that someone who can list the folders cannot pose as a visitor.
    return Store(home_folder() / "visitors" / sha256(_token().encode()).hexdigest()[:24])


def cookie_script() -> str:
    return (
        f'document.cookie = "{COOKIE}={_token()}; path=/; max-age={_COOKIE_SECONDS}; samesite=lax"'
        ' + (location.protocol === "https:" ? "; secure" : "");'
    )
