"""How often a search for a clicked person ranks that person first. It needs the networks.

    python -m benchmarks.people pets-crossing.mp4 PETS09-S2L1.gt.txt [CASE]

Every 3 s, each person who is still to be seen 10 s later is clicked, and all that is 10 s or more
later is searched, so following them is no help. A hit is right if its own picture shows them. A
click that finds nobody is a failure.
"""

import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from affray.core.errors import AffrayError
from affray.core.progress import silent
from affray.core.span import Span
from affray.networks.objects import ObjectKind
from affray.review.items import Place
from affray.review.session import Review
from affray.search.people.finding import search_people
from affray.search.people.queries import ByColour, Click, PeopleQuery
from affray.search.people.sightings import shared_areas
from affray.workflows.scanning import Scanning

LATER, EVERY = 10, 3
# MOTChallenge gives someone a new number each time that they come back. Which numbers wear the
# same clothes is model-labelled.
OUTFITS = [{1, 19}, {2, 13}, {3, 11}, {4, 12}, {5, 9}, {6, 10}, {7}, {8, 14, 15, 18}, {16}, {17}]


def person_in(hit, truth, index):
    there = truth[truth[:, 0] == index.frame_at(hit.time) + 1]
    own, boxes = np.array([hit.box]), there[:, 2:6]
    common = np.minimum(shared_areas(own, boxes)[0], shared_areas(boxes, own)[:, 0])
    return there[common.argmax(), 1] if common.max(initial=0) > 0.4 else None


def trials(review, key, truth):
    """Gives a way of counting, and the rank of the first right hit: infinite if there is none."""
    index = review.index(key)
    for second in range(0, int(index.duration) - LATER, EVERY):
        scope = (Place(key, Span(second + LATER, index.duration)),)
        later = set(truth[truth[:, 0] > index.frame_at(second + LATER + 1), 1])
        for _, number, x, y, width, height in truth[truth[:, 0] == index.frame_at(second) + 1]:
            [outfit] = [it for it in OUTFITS if number in it]
            if not outfit & later:
                continue
            click = Click(key, second, round(x + width / 2), round(y + height / 2))
            try:
                hits = search_people(review, PeopleQuery(scope, "later", like=click)).hits
            except AffrayError:
                hits = []
            shown = [person_in(hit, truth, index) for hit in hits]
            yield "The same person", rank(shown, outfit)
            if returns := (outfit & later) - {number}:
                others = [it for it in shown if it != number]
                yield "Only after leaving and coming back", rank(others, returns)
            if number in later:
                yield "The same number, so that a return is wrong", rank(shown, {number})


def rank(shown, right):
    return next((place for place, it in enumerate(shown, 1) if it in right), np.inf)


def main(video, tracks, case=None):
    truth = np.loadtxt(tracks, delimiter=",")[:, :6]
    ranks = defaultdict(list)
    with Review(case) as review:
        [key] = review.add([video]).recordings.values()
        Scanning(review, networks=False).run(silent)
        everyone = ByColour(ObjectKind.PERSON)
        scope = (Place(key, Span(0.0, review.index(key).duration)),)
        for attempt in ("first", "second"):
            started = time.process_time()
            search_people(review, PeopleQuery(scope, "anywhere", colours=everyone))
            print(f"The {attempt} search of it all: {time.process_time() - started:.2f} s of CPU")
        for way, place in trials(review, key, truth):
            ranks[way].append(place)
    for way, places in ranks.items():
        shares = (
            f"in the first {most}: {np.mean(np.array(places) <= most):.0%}" for most in (1, 5)
        )
        print(way, f"{len(places)} trials", *shares, sep="; ")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
