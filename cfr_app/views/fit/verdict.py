"""Which model is best, the chosen model's scores, and whether more rows would help."""

import streamlit as st

from cfr_app.ui.display import show_figure, show_metrics
from cfr_app.ui.text import literal
from cfr_app.views.fit.work import Fit
from cfr_app.words import fit as fit_words
from cfr_app.words.fit import amount
from cfr_core.figures.fit import learning_curve, model_errors
from cfr_core.figures.style import column_name
from cfr_core.studies.verdict import BLEND, LINE, MEAN, SPLINE, Contest, LearningCurve, Verdict


def say_verdict(fit: Fit, verdict: Verdict, contest: Contest, *, is_saved: bool) -> None:
    unit = fit.holdout.dataset.unit
    remarks = [fit_words.remark_on(verdict, fit.name, unit)]
    if BLEND not in contest.held_out:
        remarks.append("This is a first look: the blend is still to be tested.")
    if fit.name == SPLINE and not contest.held_out and fit.estimator is contest.chosen:
        remarks.append("Spln-CFR's score may change too.")
    if is_saved:
        remarks.append("The comparison is a saved example for these data.")
    st.markdown(f"**{literal(fit_words.headline(verdict, unit))}.** {literal(' '.join(remarks))}")


def show_scores(fit: Fit, verdict: Verdict) -> None:
    own, line, guess = (verdict.scores.loc[name] for name in (fit.name, LINE, MEAN))
    unit = fit.holdout.dataset.unit
    rows = f"on {len(fit.held_out.rows):,} held-out rows"
    show_metrics(
        {
            column_name(f"{fit.name} RMSE", unit): (
                f"{amount(own['rmse'], '')} ± {amount(own['spread'], '', digits=2)}",
                f"Root mean squared error and its standard error, {rows}.",
            ),
            column_name("MAE", unit): (amount(own["mae"], ""), f"Mean absolute error, {rows}."),
            "R²": (f"{own['r2']:.3f}", f"Share of the variance explained, {rows}."),
        },
        notes=[
            *(f"linear {amount(line[name], '')}, mean {amount(guess[name], '')}" for name in ("rmse", "mae")),
            f"linear {line['r2']:.3f}",
        ],
    )


def show_contest(fit: Fit, verdict: Verdict, curve: LearningCurve | None) -> None:
    dataset, (left, right) = fit.holdout.dataset, st.columns(2, gap="medium")
    with left:
        show_figure(
            model_errors(verdict, dataset.target_name, dataset.unit),
            "Models side by side",
            "Lower is better. Whiskers are one standard error; blue models lead, and clearly beat the mean.",
            f"{fit.methods} {fit_words.contest_methods(verdict)}",
            finding=fit_words.headline(verdict, dataset.unit),
            footer=fit.footer,
        )
    if curve:
        with right:
            show_figure(
                learning_curve(curve, dataset.target_name, dataset.unit),
                "Learning curve",
                f"The held-out error of {fit_words.named(curve.model)} as it is given more of the rows, "
                "with one standard error.",
                fit.holdout.methods(),
                finding=fit_words.curve_finding(curve),
                footer=fit.footer,
            )
