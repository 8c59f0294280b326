"""``tc-explorer suggest``."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from cfr_app.cli import options
from cfr_core.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

    from cfr_core.planning.goal import Goal
    from cfr_core.planning.logbook import Logbook
    from cfr_core.planning.ranges import Range
    from cfr_core.planning.spaces import Space

Several = list[str] | None


@dataclass(frozen=True)
class SpaceOptions:
    """Where to look. What is not given is guessed from the table."""

    elements: Annotated[str | None, typer.Option(help="Mix these, such as Nb,Ti,Zr.")] = None
    step: Annotated[float | None, typer.Option(help="Of the elements' amounts, in at.%.")] = None
    max_elements: Annotated[int | None, typer.Option(help="The most elements in a sample.")] = None
    template: Annotated[str | None, typer.Option(help="A doping template, such as Ba1-xKxFe2As2.")] = None
    candidates: Annotated[Path | None, typer.Option(help="A table of candidates.")] = None
    known: Annotated[
        bool, typer.Option("--known", help="Known compounds that the literature table lacks.")
    ] = False
    ranges: Annotated[
        Several,
        typer.Option(
            "--range", help="Of an element, variable or condition: Nb=20:80, x=0:0.5:0.05, pressure=0."
        ),
    ] = None
    without: Annotated[str, typer.Option(help="Elements, or toxic, radioactive or noble.")] = ""

    def space(self, book: "Logbook") -> "Space":
        from cfr_core.formulas import parse_formulas
        from cfr_core.formulas.symbols import named_elements
        from cfr_core.planning import Listed, Mixtures, Space, Template, defaults
        from cfr_core.tables import open_table
        from cfr_core.tables.names import stem

        if sum(map(bool, (self.elements and not self.known, self.template, self.candidates, self.known))) > 1:
            raise InputError("Give one of --elements, --template, --candidates and --known.")
        if not book.has_formulas and (self.elements or self.template or self.known or self.without):
            raise InputError("The table has no formulas, so give --range or --candidates.")
        guess, ranges = defaults.default_space(book), dict(map(_range, self.ranges or ()))
        chemistry, elements = guess.chemistry, named_elements(self.elements or "")
        if self.candidates:
            chemistry, left_out = defaults.listed_candidates(open_table(self.candidates), book)
            options.account_for(left_out)
        elif self.known:
            own = defaults.elements_of(parse_formulas(book.samples["formula"]))
            chemistry = defaults.known_candidates(elements or own, metals_only=book.is_tc)
        elif self.template:
            chemistry = Template(self.template)
        elif elements:
            chemistry = Mixtures(dict.fromkeys(elements, (0, 100)))

        if isinstance(chemistry, Mixtures):
            chosen = {name: ranges.pop(name) for name in chemistry.ranges if name in ranges}
            chemistry = Mixtures(
                {**chemistry.ranges, **{name: (own.low, own.high) for name, own in chosen.items()}},
                chemistry.step if self.step is None else self.step,
                chemistry.max_elements if self.max_elements is None else self.max_elements,
            )
        elif self.step is not None or self.max_elements is not None:
            raise InputError("--step and --max-elements go with --elements.")
        elif isinstance(chemistry, Template):
            variables = {name: ranges.pop(name, own) for name, own in chemistry.variables.items()}
            chemistry = Template(chemistry.pattern, variables)
        conditions = {
            name: ranges.pop(name if name in ranges else stem(name).strip(), own)
            for name, own in guess.conditions.items()
            if not isinstance(chemistry, Listed) or name not in chemistry.rows
        }
        for name in ranges:
            raise InputError(f"--range {name}: the search has no such element, variable or condition.")
        return Space(chemistry, conditions, named_elements(self.without))


def suggest(
    file: Annotated[
        str | None, typer.Argument(help="Your measured samples, or example. Without any, leads are listed.")
    ] = None,
    n: Annotated[int, typer.Option("--samples", "-n", help="How many to make.")] = 5,
    goal: Annotated[str, typer.Option(help="max, min, or a value to hit.")] = "max",
    explore: Annotated[float, typer.Option(help="From 0, play safe, to 1, explore.")] = 0.5,
    grams: Annotated[float, typer.Option(help="Mass of each sample, for weighing out.")] = 1.0,
    reagent: Annotated[Several, typer.Option(help="A starting material; repeat for more.")] = None,
    rounds: Annotated[
        Path | None, typer.Option(help="A sheet (CSV) of rounds: read if it exists, and the batch is added.")
    ] = None,
    replay: Annotated[bool, typer.Option("--replay", help="Replay the search on the table instead.")] = False,
    output: Annotated[Path | None, typer.Option(help="Write the batch here (CSV).")] = None,
    seed: options.Seed = 0,
    *,
    where: SpaceOptions,
    data: options.DataOptions,
) -> None:
    """Choose the next samples to make."""
    import pandas as pd

    from cfr_app.words import next_samples as advice
    from cfr_core.formulas.symbols import named_elements
    from cfr_core.planning import Logbook, example_alloys, leads, weigh_out
    from cfr_core.tables import open_table

    aim = _goal(goal)
    if file is None and rounds is None and replace(where, without="", known=False) == SpaceOptions():
        _give(advice.leads_table(leads(n, without=named_elements(where.without))), output)
        options.say(advice.LEADS_CAVEAT)
        return
    if file is None:
        book = Logbook.empty()
    elif file == "example" and not Path(file).exists():
        book = Logbook.of(example_alloys())
    else:
        book = Logbook.of(data.load(file, uses_bounds=True))
    if rounds and rounds.suffix.lower() != ".csv":
        raise InputError("--rounds is written back, so it must be a .csv file.")
    if rounds and file and rounds.resolve() == Path(file).resolve():
        raise InputError("--rounds would overwrite your table. Name another file.")
    if rounds and rounds.exists():
        book = book.updated_from(open_table(rounds, decimal=data.decimal))
    if replay:
        _replay(book, n, aim, explore)
        return
    space = where.space(book)
    plan = book.plan(space, n, aim, explore, seed)
    options.say(f"Chosen from {advice.space_words(space)}. {advice.evidence(book, plan)}")
    table = advice.batch_table(book, plan)
    if book.has_formulas:
        masses = weigh_out(plan.batch["formula"], grams, reagent or ()).round(4).add_suffix(" (g)")
        table = pd.concat([table, masses], axis="columns")
    _give(table, output)
    if rounds:
        options.write_table(book.started(plan.batch).sheet(), rounds)


def _give(table: "pd.DataFrame", output: Path | None) -> None:
    if output:
        options.write_table(table, output)
    else:
        options.show(table)


def _replay(book: "Logbook", n: int, goal: "Goal", explore: float) -> None:
    import pandas as pd

    from cfr_app.words.next_samples import replay_finding
    from cfr_core.planning import replay

    samples, values, below = book.measured()
    with options.progress_runner(None, None) as runner:
        found = replay(samples, values, n, goal, explore=explore, below=below, runs=20, runner=runner)
    options.show(pd.DataFrame(found.means.items(), columns=["Picking", "Experiments"]))
    options.say(f"{replay_finding(found)}.")


def _goal(text: str) -> "Goal":
    try:
        return "max" if text == "max" else "min" if text == "min" else float(text)
    except ValueError:
        raise InputError(f"--goal is {text}; use max, min or a number.") from None


def _range(text: str) -> tuple[str, "Range"]:
    from cfr_core.planning import Range

    name, _, numbers = text.rpartition("=")
    try:
        low, *rest = map(float, numbers.split(":"))
        return name.strip(), Range(low, *(rest or [low]))
    except (TypeError, ValueError):
        raise InputError(f"--range {text}: write NAME=LOW:HIGH, NAME=LOW:HIGH:STEP or NAME=VALUE.") from None
