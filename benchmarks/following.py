"""How long a pointer that is drawn once stays on its person, and how often it strays."""

import numpy as np

from affray.core.geometry import Box
from affray.core.span import Span
from affray.export.following import follow_person
from affray.export.reel import Reel
from affray.export.tracking import track
from affray.review.session import Review
from affray.workflows.exporting import case_exhibit
from benchmarks.hiding import SETS
from benchmarks.scenes import footage

SECONDS = 5.0  # for which each person is followed, at most
STARTS = (0.1, 0.25, 0.5, 0.7)  # shares of a person's time in the picture


def trials(review: Review) -> list[tuple[Reel, range, dict[int, np.ndarray]]]:
    found = []
    for name, video in SETS.items():
        [key] = review.add([footage(video)]).recordings.values()
        exhibit = case_exhibit(review, key)
        reel = Reel([exhibit.during(Span(0, exhibit.index.duration))], review.board)
        rows = np.loadtxt(footage(f"../events/tracks/{name}.gt.txt"), delimiter=",")[:, :6]
        for person in np.unique(rows[:, 1]):
            truth = {int(row[0]) - 1: row[2:] for row in rows[rows[:, 1] == person]}
            present = range(min(truth), max(truth) + 1)
            for share in STARTS:
                frames = present[int(share * len(present)) :][: round(SECONDS * exhibit.index.rate)]
                found += [(reel, frames, truth)] * (len(frames) >= 10)
    return found


def is_on(box: Box, true: np.ndarray) -> bool:
    """Whether the pointer's middle is within the person's box."""
    middle = np.add(box[:2], np.divide(box[2:], 2))
    return bool(((true[:2] <= middle) & (middle <= true[:2] + true[2:])).all())


def main() -> None:
    with Review(None) as review:
        tried = trials(review)
        for follower in (follow_person, track):
            strayed, seconds = 0, 0.0
            for reel, frames, truth in tried:
                path = follower(reel, Box(*map(round, truth[frames[0]])), frames)
                on = [is_on(box, truth[number]) for number, box in path if number in truth]
                strayed += on.count(False) > 2
                seconds += sum(on) / reel.pieces[0].excerpt.exhibit.index.rate / len(tried)
            print(f"{follower.__name__}: {strayed} of {len(tried)} stray; {seconds:.1f} s on each")


if __name__ == "__main__":
    main()
