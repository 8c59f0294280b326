import streamlit as st

from cfr_app.ui import controls
from cfr_app.ui.data import current_dataset
from cfr_app.ui.page import page, showing_errors
from cfr_app.views.fit.demo import show_demo
from cfr_app.views.fit.settings import SUBJECTS, choose_estimator, choose_split
from cfr_app.views.fit.table import show_table_fit

with page("Fit", "Fit a spline continued fraction, or our hybrid, and test it on rows it has not seen."):
    subject = controls.tabs("fit.subject", list(SUBJECTS))
    if demo := SUBJECTS[subject]:
        show_demo(demo)
    else:
        dataset = current_dataset()
        settings, results = st.columns([1, 3.3], gap="large")
        with settings:
            estimator = choose_estimator()
            protocol, seed = choose_split(dataset)
        with results, showing_errors():
            show_table_fit(dataset, estimator, protocol, seed)
