"""Tc Explorer's entry point: ``streamlit run app.py``. The theme is in ``.streamlit/config.toml``."""

from cfr_app.warm_up import wait_for_imports

wait_for_imports()

from cfr_app.ui.page import navigation  # noqa: E402

navigation().run()
