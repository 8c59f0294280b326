"""What a probability map found, in the words of its page and command."""

from cfr_core.qeg.chemistry import Yardsticks
from cfr_core.qeg.maps import MapResult
from cfr_core.qeg.performance import Performance

_FEWEST_PER_CLASS = 5


def can_be_judged(performance: Performance) -> bool:
    return bool(min(performance.positives.sum(), performance.negatives.sum()) >= _FEWEST_PER_CLASS)


def rule_name(yardsticks: Yardsticks) -> str:
    """Such as “holds Cu and O”."""
    elements = " and ".join(yardsticks.elements)
    if yardsticks.holds:
        return f"“holds {elements}”"
    return f"“lacks {elements.replace(' and ', ' or ')}”"


def map_finding(result: MapResult, rule: str = "posterior") -> str:
    performance, sought = result.performance[rule], result.map.class_names[1]
    if not can_be_judged(performance):
        counts = f"{performance.positives.sum()} above and {performance.negatives.sum()} below"
        return f"Too few held-out rows to judge this map of {sought}: {counts}"
    finding = f"The map finds {sought} with AUC {performance.auc:.2f}"
    if yardsticks := result.yardsticks:
        return f"{finding}; {rule_name(yardsticks)} alone scores {yardsticks.rule.auc:.2f}"
    return f"{finding}, where guessing scores 0.50"


def within_family(result: MapResult) -> str:
    """Empty if no family has rows enough on both sides."""
    if not result.yardsticks or not result.yardsticks.within:
        return ""
    return f"Within the {result.yardsticks.family} family the AUC is {result.yardsticks.within.auc:.2f}."
