import numpy as np
import pytest

from affray.core.span import Span
from affray.detect.violence.cells import HOF, JOLT, MBH_X, MOVING, SPEED, TURN
from affray.detect.violence.describe import describe
from affray.detect.violence.flow import SIDE, Film
from affray.detect.violence.trajectories import trace
from affray.motion.scene import Scene
from tests.streets import SIZE, street, texture

TICKS = range(19)


def window_of(frames, rate=10):
    scene = Scene(SIZE)
    for number, frame in enumerate(frames):
        scene.add(number, number / rate, frame)
    return scene.window(Span(0, len(frames) / rate), list(range(len(frames))))


def look(frames, rate=10):
    return describe(window_of(frames, rate))


def swaying(tick):
    return 200 + 8 * np.sin(tick), 100


def noisy(frame, tick):
    noise = np.random.default_rng(tick).normal(0, 6, frame.shape)
    return (frame + noise).clip(0, 255).astype(np.uint8)


NUISANCES = {
    "noise": lambda tick: noisy(street(), tick),
    "a light comes on": lambda tick: np.minimum(street(), 215) + 40 * np.uint8(tick > 8),
    "a jump cut": lambda tick: street(seed=int(tick > 8)),
    "a pan": lambda tick: street(camera=(3 * tick, tick)),
    "shake": lambda tick: street(camera=np.random.default_rng(tick).normal(0, 2, 2)),
}


@pytest.mark.parametrize("nuisance", NUISANCES)
def test_a_nuisance_is_not_motion(nuisance):
    window = window_of([NUISANCES[nuisance](tick) for tick in TICKS])
    assert not (describe(window).regions or window.choppy)


@pytest.mark.parametrize("pan", [0, 1])
def test_the_first_region_is_around_the_body(pan):
    frames = [street(swaying(tick), camera=(pan * (tick - 9), 0)) for tick in TICKS]
    x, y, width, height = look(frames).boxes[0]
    assert (x + width / 2, y + height / 2) == pytest.approx((212, 124), abs=10)
    assert 48 <= height <= 130


def planted(velocities, seconds=0.1, camera=0.0):
    """A film in which everything changes, and moves at the given pixels a step."""
    steps = len(velocities)
    frames = np.stack([texture(seed, (SIDE, SIDE)) for seed in range(steps + 1)])
    flows = np.empty((steps, SIDE, SIDE, 2), np.float32)
    flows[:] = np.reshape(velocities, (steps, 1, 1, 2))
    cameras = np.zeros((steps, 2, 3), np.float32)
    cameras[:, 0, 2] = camera
    return Film(frames, flows, cameras, np.full(steps, seconds, np.float32))


@pytest.mark.parametrize(
    "film",
    [
        planted([(1, 1)] * 18),
        planted([(-1, 1)] * 18),
        planted([(2, 2)] * 9, seconds=0.2),
        planted([(4, 1)] * 18, camera=3.0),
    ],
    ids=["plain", "mirrored", "half the frame rate", "while the camera pans"],
)
def test_even_motion_has_one_direction_and_no_boundaries(film):
    trajectories = trace(film)
    sums = trajectories.legs.sum(axis=(0, 1))
    np.testing.assert_allclose(trajectories.paths, 1, atol=1e-5)
    np.testing.assert_allclose(sums[HOF:MBH_X] / sums[SPEED], np.eye(8)[1], atol=1e-3)
    assert sums[SPEED] / sums[MOVING] == pytest.approx(2**0.5, rel=1e-3)
    assert not sums[MBH_X:TURN].any()
    assert sums[JOLT] == 0


def test_a_flow_gradient_shows_in_mbh():
    film = planted([(1, 0)] * 18)
    film.flows[..., 0] += 0.02 * np.arange(SIDE)[:, None]
    boundaries = trace(film).legs.sum(axis=(0, 1))[MBH_X:TURN]
    np.testing.assert_allclose(boundaries / boundaries.sum(), np.eye(16)[2], atol=1e-3)


def test_reversals_show_as_acceleration_against_the_flow():
    turns = trace(planted([(1, 0), (-1, 0)] * 9)).legs.sum(axis=(0, 1))[TURN : TURN + 8]
    np.testing.assert_allclose(turns / turns.sum(), np.eye(8)[4], atol=1e-3)


def test_repeated_frames_describe_the_motion_of_the_slower_camera():
    slow = [street(swaying(tick)) for tick in TICKS[::2]]
    repeated = [slow[tick // 2] for tick in TICKS]
    ours, theirs = (seen.regions[0]["hof"].mean(axis=0) for seen in (look(repeated), look(slow, 5)))
    np.testing.assert_allclose(ours, theirs, atol=0.08)


@pytest.mark.parametrize(("repeats", "choppy"), [(1, False), (2, False), (3, True), (9, True)])
def test_too_many_repeats_are_noticed(repeats, choppy):
    frames = [street((100 + 2 * (tick - tick % repeats), 100)) for tick in TICKS]
    assert window_of(frames).choppy == choppy


def test_the_pulse_of_keyframes_in_a_still_scene_is_not_choppy():
    assert not window_of([noisy(street(), tick // 5) for tick in TICKS]).choppy


@pytest.mark.parametrize("clock", [False, True])
def test_a_dim_picture_shows_the_motion_that_a_bright_one_does(clock):
    bright = [street(swaying(tick)) for tick in TICKS]
    dim = [16 + frame // 8 for frame in bright]
    for frame in dim if clock else []:
        frame[4:12, 4:100:2] = 255
    ours, theirs = look(dim), look(bright)
    assert np.abs(ours.boxes[0] - theirs.boxes[0]).max() <= 6
    ours, theirs = (seen.regions[0]["hof"].mean(axis=0) for seen in (ours, theirs))
    assert np.linalg.norm(ours - theirs) < 0.15 * np.linalg.norm(theirs)
