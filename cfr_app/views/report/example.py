"""The report that the page shows until the visitor has one."""

from cfr_app.report.content import Entry, Report, software_versions
from cfr_app.report.footer import footer_text
from cfr_app.ui.data import dataset_from, guessed_recipe, included_table
from cfr_app.views.data.overview import WHAT_WAS_STUDIED, distribution_finding
from cfr_core.datasets.public import DEFAULT_DATA
from cfr_core.figures.data import target_histogram
from cfr_core.figures.numbers import figure_numbers


def example_report() -> Report:
    table = included_table(DEFAULT_DATA)
    dataset = dataset_from(table, guessed_recipe(table))
    figure = target_histogram(dataset)
    entry = Entry(
        "example",
        distribution_finding(dataset),
        "The number of compounds in each range of Tc.",
        dataset.methods(),
        software_versions(),
        figure.to_json(),
        figure_numbers(figure),
        footer_text([dataset, WHAT_WAS_STUDIED]),
    )
    return Report("Example report", (entry,))
