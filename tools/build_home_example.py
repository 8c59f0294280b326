"""Rebuild the Home page's examples, after the models and data: ``python tools/build_home_example.py``."""

from cfr_app.views.home.overview import EXAMPLE
from cfr_app.words.answers import sentence, series_finding
from cfr_app.words.fit import headline
from cfr_app.words.next_samples import batch_finding
from cfr_core import load_model
from cfr_core.datasets.literature import SOURCE
from cfr_core.formulas import subscripted
from cfr_core.planning import Logbook, default_space, example_alloys
from cfr_core.prediction.series import DopingSeries
from cfr_core.prediction.verdicts import assess
from cfr_core.storage import save
from cfr_core.studies.holdout import Holdout
from cfr_core.studies.verdict import judge, run_contest
from screening import HydrideEnsemble, candidates


def main() -> None:
    model, series = load_model("superconductors"), DopingSeries.parse("La2-xSrxCuO4")
    curve, formulas = series.curve(model, 0, 0.4), ["Nb3Sn", "NaCl"]
    answers = assess(model, formulas)
    alloys = example_alloys()
    holdout, book = Holdout(alloys), Logbook.of(alloys)
    verdict = judge(holdout, run_contest(holdout).held_out)
    hydride = candidates(HydrideEnsemble.bundled(), max_pressure=100).iloc[0]
    name, pressure, tc, low, high = hydride[["formula", "pressure_gpa", "mean", "low", "high"]]
    examples = {
        "predict": " ".join(
            f"{sentence(model, f, answers.iloc[row], 0.9)}." for row, f in enumerate(formulas)
        ),
        "data": f"Take {len(alloys)} Nb–Ti–Zr alloys. {headline(verdict, alloys.unit)}.",
        "next_samples": f"After those alloys, {batch_finding(book, book.plan(default_space(book)), 'max')}.",
        "hydride_screening": f"Up to 100 GPa, {subscripted(name)} leads: {tc:.0f} K "
        f"({low:.0f} to {high:.0f}) at {pressure:g} GPa, if it is stable.",
        "report": "Add this figure to a report, and it becomes a slide titled with its finding. "
        "Or export it at journal width.",
    }
    saved = {
        "curve": curve,
        "published": series.published(0, 0.4).astype({"mark": str, "oxygen": str}),
        "series finding": series_finding(series, curve, "K"),
        "methods": f"{model.methods()} Reports are from the {SOURCE}.",
        "examples": examples,
    }
    save(saved, EXAMPLE, "example")
    print(*examples.values(), sep="\n")


if __name__ == "__main__":
    main()
