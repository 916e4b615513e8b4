from dataclasses import replace

import numpy as np
import pytest

from affray.case import models
from affray.case.records import MarkKind
from affray.core import places
from affray.core.documents import pack
from affray.core.errors import AffrayError
from affray.core.span import Span
from affray.detect.violence import versions
from affray.detect.violence.model import Reference, load_model, save_model
from affray.learn import lessons, library
from affray.learn.adaptation import learn
from affray.learn.references import CHECKING_EVERY, choosing_fights
from affray.review.items import Place
from affray.workflows import teaching
from affray.workflows.scanning import Scanning
from tests.cases import FIGHT, Motion, add, plain_model, reference_fight, samples_of

FLAPPING, SHOVING = 11, 13


@pytest.fixture
def taught(review, minute):
    """A camera with two false alarms of one kind and a fight. The first is in the library."""
    motions = Motion(0, 8, 0.9, FLAPPING), Motion(15, 20, 0.8, FLAPPING), Motion(30, 35, 0.7, FIGHT)
    add(review, minute(), *motions)
    review.verdicts.judge(review.board.queue()[:1], MarkKind.FALSE_ALARM)
    teaching.sync_library(review)


def peak(kind, score=0.8, camera=0):
    later = samples_of(Motion(0, 5, score, kind), camera=camera, seed=99)
    return load_model(versions.active_model_path()).score(later).peak


def test_one_false_alarm_quiets_its_kind_on_its_camera_and_nothing_else(taught):
    outcome = learn()
    assert (outcome.accepted, outcome.before.false_alarms, outcome.after.false_alarms) == (
        True,
        1,
        0,
    )
    assert outcome.before.recall == outcome.after.recall == 1.0
    assert peak(FLAPPING) < 0.5
    assert peak(FLAPPING, camera=1) == pytest.approx(0.8, abs=0.001)
    assert peak(FIGHT) == pytest.approx(0.8, abs=0.001)
    assert "nothing new" in learn().reason
    assert len(versions.versions()) == 2


def test_a_case_keeps_its_model_until_told_and_then_needs_no_footage(review, taught):
    learn()
    Scanning(review).run()
    assert (review.refresh().left, review.board.scorings["violence"].model.name) == (2, "plain")
    next(iter(review.board.sources.values())).path.unlink()
    models.choose(review.case, "violence")
    Scanning(review).run()
    listed = [(item.start, item.kind) for item in review.refresh().queue("time")]
    assert listed == [(0, MarkKind.FALSE_ALARM), (30, MarkKind.UNREVIEWED)]
    assert review.board.scorings["violence"].model.name == "plain, learned 1"


def test_a_missed_incident_is_found_next_time(review, minute):
    key = add(review, minute(), Motion(6, 20, 0.2, SHOVING))
    review.verdicts.add([Place(key, Span(6, 20))], MarkKind.INCIDENT)
    teaching.sync_library(review)
    outcome = learn()
    assert (outcome.before.incidents, outcome.after.incidents) == (0, 1)
    assert peak(SHOVING, 0.2, camera=3) > 0.5 > peak(FLAPPING, 0.2)


def test_deleting_a_clip_removes_its_influence_and_rolling_back_restores_it(taught):
    learn()
    teaching.delete(library.clips())
    assert learn().accepted
    assert peak(FLAPPING) == pytest.approx(0.8, abs=0.001)
    assert versions.roll_back().number == 1
    assert peak(FLAPPING) < 0.5
    assert versions.roll_back().path == places.SHIPPED_MODEL
    with pytest.raises(AffrayError, match="nothing to roll back"):
        versions.roll_back()


def test_a_verdict_undone_just_before_a_kill_is_not_learned(review, taught):
    review.verdicts.undo()
    with pytest.raises(AffrayError, match="library is empty"):
        teaching.learn()


def test_a_fight_marked_as_a_false_alarm_is_refused(review, minute):
    add(review, minute(), Motion(6, 11, 0.8))
    review.verdicts.judge(review.board.queue(), MarkKind.FALSE_ALARM)
    teaching.sync_library(review)
    [vectors] = library.folder().glob("*/*.vectors")
    vectors.write_bytes(pack(reference_fight(3)))
    outcome = learn()
    assert not outcome.accepted
    assert "from yard" in outcome.skipped[0]
    assert versions.active().number == versions.SHIPPED


def test_a_lesson_shortens_its_reach_rather_than_mute_fights_in_its_view():
    model = replace(plain_model(), violent=np.arange(len(plain_model().violent)) > 50)
    examples = [
        lessons.Example("yard", False, samples_of(Motion(0, 2, 0.9, kind)))
        for kind in (FLAPPING, FIGHT)
    ]
    unlike, alike = (lessons.fit(model, [example]) for example in examples)
    assert unlike.correction.lessons[0].onset == lessons.ONSETS[0]
    assert alike.correction.lessons[0].onset > lessons.ONSETS[0]
    references = choosing_fights(model)
    assert references.recall_with(alike.correction) == 1.0
    widest = replace(alike.correction.lessons[0], onset=0.0)
    assert references.recall_with(replace(alike.correction, lessons=(widest,))) < 1.0


def test_a_lesson_is_checked_on_fights_that_had_no_say_in_its_reach():
    alarm = samples_of(Motion(0, 4, 0.8, FLAPPING))
    model, fights = plain_model(), list(plain_model().reference)
    fights[CHECKING_EVERY] = Reference(model.score(alarm), alarm.vectors)
    example = lessons.Example("yard", False, alarm)
    assert lessons.fit(model, [example]).correction
    assert lessons.fit(replace(model, reference=tuple(fights)), [example]).refusals


def test_a_lesson_may_not_lose_a_fight_that_only_the_second_opinion_finds():
    alarm = samples_of(Motion(0, 4, 0.4, FLAPPING))
    model, example = plain_model(), lessons.Example("yard", False, alarm)
    for shift, refused in [(0.0, False), (2.0, True)]:
        fight = Reference(model.score(alarm), alarm.vectors, (shift,) * len(alarm))
        fitted = lessons.fit(replace(model, reference=(*model.reference, fight)), [example])
        assert bool(fitted.refusals) == refused


def test_a_stretch_marked_both_ways_counts_as_an_incident(review, minute):
    key = add(review, minute(), Motion(0, 8, 0.9, FLAPPING), Motion(30, 38, 0.9, SHOVING))
    review.verdicts.add([Place(key, Span(0, 40))], MarkKind.FALSE_ALARM)
    review.verdicts.add([Place(key, Span(30, 38))], MarkKind.INCIDENT)
    teaching.sync_library(review)
    learn()
    assert peak(FLAPPING) < 0.5 < peak(SHOVING)


def test_learning_moves_on_to_a_later_shipped_extractor(taught, tmp_path, monkeypatch):
    learn()
    extractor = replace(plain_model().extractor, axes=-plain_model().extractor.axes)
    save_model(replace(plain_model(), extractor=extractor), tmp_path / "later.npz")
    monkeypatch.setattr(places, "SHIPPED_MODEL", tmp_path / "later.npz")
    assert learn().accepted
    learned = load_model(versions.active_model_path())
    assert (learned.extractor.digest, len(learned.correction.lessons)) == (extractor.digest, 1)


def test_a_damaged_or_mismatched_model_leaves_the_active_one(taught, tmp_path):
    learn()
    good, bad = load_model(versions.active_model_path()), tmp_path / "bad.npz"
    narrow = replace(good.correction, anchors=good.correction.anchors[:, :5])
    for model in (
        replace(good, correction=narrow),
        replace(good, extractor=replace(good.extractor, recipe=-1)),
    ):
        save_model(model, bad)
        with pytest.raises(AffrayError, match=r"bad\.npz"):
            versions.install(bad)
    assert [version.active for version in versions.versions()] == [False, True]
    versions.activate(0)
    versions.versions()[1].path.write_bytes(b"PK")
    with pytest.raises(AffrayError, match="damaged"):
        versions.activate(1)
    assert versions.active().number == 0
