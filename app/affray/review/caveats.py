"""What the window and the report say of how much a case's scan may have missed."""

from affray.core.misses import Misses
from affray.review.board import Board


def had_second_opinion(board: Board, topic: str) -> bool:
    """Whether all that has been scanned for a topic was scanned with one."""
    results = [source.results[topic] for source in board.sources.values()]
    scanned = [result for result in results if result.stages]
    return bool(scanned) and all(result.has_second_opinion for result in scanned)


def measured_misses(board: Board, topic: str) -> Misses | None:
    if (model := board.scorings[topic].model) is None:
        return None
    return model.misses_with_opinion if had_second_opinion(board, topic) else model.misses


def misses_in_words(board: Board, topic: str) -> str:
    """Empty if nothing has been scanned."""
    scoring, misses = board.scorings[topic], measured_misses(board, topic)
    events = scoring.topic.events
    if scoring.model is None:
        return ""
    if misses is None:
        return f"The model misses some {events}, and the share has not been measured."
    words = (
        f"Tested on {misses.events:,} {events} from cameras that it had not seen, the model missed "
        f"from {misses.lowest:.0%} to {misses.highest:.0%}, depending on the kind of camera"
    )
    if scoring.threshold_in_use == scoring.usual_threshold:
        return f"{words}."
    higher = scoring.threshold_in_use > scoring.usual_threshold
    change = "more at the higher" if higher else "fewer at the lower"
    return f"{words}. That was at its own threshold: it misses {change} one used here."
