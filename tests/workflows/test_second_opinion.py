"""The second stage of a scan, with a stand-in for the network."""

import json

import pytest
from pypdf import PdfReader
from typer.testing import CliRunner

from affray.case import models
from affray.case.records import MarkKind
from affray.cli import app
from affray.core import places
from affray.core.coverage import Cause, State
from affray.core.errors import Cancelled
from affray.core.flags import Opinion
from affray.detect.violence import crops
from affray.detect.violence.model import save_model
from affray.export.destination import Destination
from affray.networks import store
from affray.networks.store import NetworkUnavailable
from affray.review.caveats import misses_in_words
from affray.scan.chunks import plan_chunks
from affray.search.resemblance import find_similar
from affray.workflows.batch import scan_files
from affray.workflows.reporting import export_report
from affray.workflows.rescanning import reason_to_rescan, rescan
from affray.workflows.scanning import Scanning
from tests.cases import Motion, in_order, plant_chunk, samples_of
from tests.opinions import NO, YES, install_stand_in, opinionated_model
from tests.scan.scenes import InlinePool

# In order of their scores: cheering, a fight that only the network is sure of, and a passer-by.
MOTIONS = Motion(3, 7, 0.4), Motion(30, 34, 0.7), Motion(45, 49, 0.1)


@pytest.fixture
def model(review, tmp_path, monkeypatch):
    monkeypatch.setenv("AFFRAY_NETWORKS", str(tmp_path / "networks"))
    monkeypatch.setenv("AFFRAY_CACHE_MB", "0")
    monkeypatch.setattr(places, "SHIPPED_MODEL", tmp_path / "model.npz")
    save_model(opinionated_model(), places.SHIPPED_MODEL)
    return models.choose(review.case, "violence")


@pytest.fixture
def key(review, model, minute):
    """A recording that the first stage has scanned."""
    [key] = review.add([minute()]).recordings.values()
    for number, chunk in enumerate(plan_chunks(review.index(key))):
        found = in_order([samples_of(motion, chunk.windows) for motion in MOTIONS])
        plant_chunk(review, key, number, chunk.span, found)
    return key


@pytest.fixture
def answers(review, key, monkeypatch):
    """The network is installed afterwards. It rejects what it is asked first, and no more."""
    answers = []

    def answer(frames):
        answers.append(YES if answers else NO)
        return answers[-1]

    assert flags(review) == [(30, Opinion.NONE)] and reason_to_rescan(review) is None
    install_stand_in(monkeypatch, answer)
    assert "no second opinion" in reason_to_rescan(review)
    rescan(review)
    return answers


def flags(review):
    return [(round(item.start), item.opinion) for item in review.refresh().queue("time")]


def scan_until(review, condition):
    def progress(done, step):
        if condition():
            raise Cancelled

    work = Scanning(review, InlinePool())
    with pytest.raises(Cancelled):
        work.run(progress)


def test_the_likeliest_moment_is_asked_first_and_flags_follow_the_answers(review, key, answers):
    Scanning(review, pool := InlinePool()).run()
    assert flags(review) == [(3, Opinion.GIVEN)]
    assert len(answers) == 2 and "analyse" not in pool.ran
    assert review.board.sources[key].coverage == [(0, 60, State.ANALYSED, None)]
    assert reason_to_rescan(review) is None
    assert "from 5% to 20%" in misses_in_words(review.board, "violence")


def test_a_moment_that_waits_is_never_clean_and_a_later_run_takes_it_up(review, key, answers):
    scan_until(review, lambda: len(review.refresh().sources[key].unanalysed) == 2)
    assert flags(review) == [(30, Opinion.AWAITED)]
    scan_until(review, lambda: answers)
    source = review.refresh().sources[key]
    [waiting] = [it for it in source.coverage if not it.state.judged]
    assert waiting.cause is Cause.AWAITING_OPINION and waiting.span.holds(5)
    assert source.status == "partial"
    Scanning(review, InlinePool()).run()
    assert (flags(review), review.board.sources[key].status) == ([(3, Opinion.GIVEN)], "complete")
    assert len(answers) == 2


def test_a_network_that_fails_mid_scan_leaves_it_partial(review, key, answers, monkeypatch):
    def fail(network, frames):
        raise NetworkUnavailable("The network is damaged.")

    monkeypatch.setattr("affray.networks.runtime.run", fail)
    Scanning(review, InlinePool()).run()
    source = review.refresh().sources[key]
    assert (source.status, source.problem) == ("partial", "The network is damaged.")
    assert not source.recording.hazard
    Scanning(review, InlinePool(), networks=False).run()
    assert (flags(review), review.board.sources[key].status) == ([(30, Opinion.NONE)], "complete")


def test_opinions_stay_on_a_computer_without_the_network(review, answers, monkeypatch, tmp_path):
    Scanning(review, InlinePool()).run()
    monkeypatch.setenv("AFFRAY_NETWORKS", str(tmp_path / "elsewhere"))
    batch = scan_files([], case=review.case.folder, pool=InlinePool())
    assert batch.second_opinion and reason_to_rescan(review) is None
    assert flags(review) == [(3, Opinion.GIVEN)]


def test_the_report_says_which_stages_judged(review, answers, tmp_path):
    Scanning(review, InlinePool()).run()
    [flag] = export_report(review, Destination(tmp_path / "open.pdf")).unreviewed_flags
    review.verdicts.judge(review.board.queue(), MarkKind.INCIDENT)
    [finding] = export_report(review, Destination(tmp_path / "judged.pdf")).incidents
    assert flag.second_opinion == finding.second_opinion == "given"
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "judged.pdf").pages)
    assert "(both stages)" in " ".join(text.split())


def test_a_damaged_network_gives_a_message_and_no_second_opinion(model, minute, monkeypatch):
    built = install_stand_in(monkeypatch, lambda frames: YES)
    (built / store.WEIGHTS).write_bytes(b"damaged!")
    run = CliRunner().invoke(app, ["scan", str(minute()), "--json", "-", "--workers", "1"])
    result = json.loads(run.stdout)
    assert (result["second_opinion"], result["recordings"][0]["status"]) == (False, "complete")
    assert "is damaged" in run.stderr and "affray networks install" in run.stderr


@pytest.mark.parametrize("twin", [15, 30])
def test_find_similar_prefers_what_also_looks_alike(review, model, minute, monkeypatch, twin):
    """All three move alike, and the network sees the first again in one of the others."""
    [key] = review.add([minute()]).recordings.values()
    motions = Motion(3, 5, 0.95), Motion(15, 17, 0.9), Motion(30, 32, 0.8)
    for number, chunk in enumerate(plan_chunks(review.index(key))):
        found = in_order([samples_of(motion, chunk.windows) for motion in motions])
        plant_chunk(review, key, number, chunk.span, found)

    def features(reader, spans, boxes):
        return enumerate(YES if start in (3, twin) else NO for start in spans[:, 0])

    install_stand_in(monkeypatch, None)
    monkeypatch.setattr(crops, "features", features)
    rescan(review)
    Scanning(review, InlinePool()).run()
    assert find_similar(review, review.refresh().queue("time")[0])[0].start == twin


def test_a_model_without_a_second_opinion_says_so(review, model, plain_model_file, monkeypatch):
    install_stand_in(monkeypatch, None)
    batch = scan_files([], case=review.case.folder, model_path=plain_model_file)
    assert "plain was made without one" in batch.network_trouble
    assert "no second opinion" in reason_to_rescan(review)
