"""Tc Explorer's entry point: ``streamlit run app.py``. The theme is in ``.streamlit/config.toml``."""

from cfr_app.warm_up import ahead_of_warm_up, warm_up_once

with ahead_of_warm_up():
    from cfr_app.ui.page import navigation

    navigation().run()
warm_up_once()
