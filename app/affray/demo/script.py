"""What happens in the scene: people walk by, two of them meet and fight, and they leave."""

from typing import NamedTuple

import numpy as np
from scipy.interpolate import PchipInterpolator

from affray.core.span import Span
from affray.demo.body import Body, Gesture, Joints

SECONDS = 30
FIGHT = Span(12.0, 20.0)
PACE = 1.2  # metres a second
PASSERS_BY = [(-1.5, 3.4, 1), (22.0, 3.6, -1)]  # when each enters, how far back, which way


class Blow(NamedTuple):
    given: Gesture
    taken: Gesture
    drive: float  # how far the blow moves both fighters, in metres


GUARD: Gesture = {
    "left hand": (0.24, -0.06, 0.45),
    "right hand": (0.18, 0.06, 0.42),
    "left foot": (0.18, 0.08, 0),
    "right foot": (-0.2, -0.08, 0),
    "hips": (0, 0, -0.07),
    "spine": (0, 0.15, 0),
}
WIND_UP: Gesture = {"spine": (0, -0.2, -0.45), "right hand": (-0.35, -0.25, 0.1)}
CROSS = Blow(
    {"right hand": (0.5, 0.15, 0.25), "spine": (0, 0.35, 0.8), "hips": (0.15, 0, 0)},
    {"spine": (0.3, -0.65, 0.5), "left hand": (-0.2, 0.35, 0.2), "right hand": (0, -0.3, -0.3)},
    0.35,
)
HOOK = Blow(
    {"left hand": (0.45, -0.3, 0.3), "spine": (0.25, 0.3, -0.9), "hips": (0.12, 0, 0)},
    {"spine": (-0.55, -0.3, -0.7), "right hand": (-0.2, -0.4, 0.3), "hips": (-0.1, 0.1, -0.1)},
    0.25,
)
KICK = Blow(
    {"right foot": (1.0, 0.1, 0.85), "spine": (0, -0.6, 0.3), "right hand": (-0.5, -0.25, -0.2)},
    {"spine": (0, 0.85, 0.2), "hips": (-0.3, 0, -0.12), "left hand": (-0.1, 0, -0.35)},
    0.45,
)
SHOVE = Blow(
    {"left hand": (0.4, 0, 0.1), "right hand": (0.45, 0, 0.1), "spine": (0, 0.4, 0)},
    {"spine": (0, -0.6, 0), "left hand": (0, 0.4, 0.4), "right hand": (-0.1, -0.45, 0.3)},
    0.8,
)
WRENCH = Blow(
    {"left hand": (0.25, -0.2, 0), "right hand": (0.3, -0.2, 0.1), "spine": (0.55, 0.3, -0.6)},
    {"spine": (-0.6, 0.7, 0.4), "hips": (0.1, 0.15, -0.2), "left foot": (-0.3, 0.3, 0.3)},
    -0.45,
)
BLOWS = [SHOVE, CROSS, HOOK, CROSS, KICK, WRENCH, HOOK, WRENCH, CROSS, KICK]


def cast(times: np.ndarray, random: np.random.Generator) -> list[Joints]:
    """The joints of everyone in the scene at each of `times`."""
    bodies = [_passer_by(times, *entrance) for entrance in PASSERS_BY] + _fighters(times, random)
    return [body.joints() for body in bodies]


def _passer_by(times: np.ndarray, enters: float, depth: float, way: int) -> Body:
    route = np.column_stack([way * (PACE * (times - enters) - 6.5), np.full_like(times, depth)])
    return Body(times, route, np.full_like(times, np.arccos(way)))


def _fighters(times: np.ndarray, random: np.random.Generator) -> list[Body]:
    moments = FIGHT.start + np.cumsum([0.1, *random.uniform(0.22, 0.55, 40)])
    moments = moments[moments < FIGHT.end - 0.4]
    blows = [BLOWS[turn % len(BLOWS)] for turn in range(len(moments))]
    middle, angle, apart, attackers = _scuffle(times, moments, blows, random)
    reach = np.column_stack([np.cos(angle), np.sin(angle)]) * apart[:, None] / 2
    turned_away = np.pi * np.interp(times, [FIGHT.end + 0.3, FIGHT.end + 1.3], [0, 1])
    pair = [
        Body(times, middle - reach, angle + turned_away),
        Body(times, middle + reach, angle + turned_away + np.pi),
    ]
    for body in pair:
        body.make(GUARD, FIGHT.start - 0.2, 0.3, FIGHT.length - 0.4, 0.6)
    for moment, blow, attacker in zip(moments, blows, attackers, strict=True):
        pair[attacker].make(WIND_UP, moment - 0.18, 0.16, 0.0, 0.12)
        pair[attacker].make(blow.given, moment, random.uniform(0.1, 0.16), 0.04, 0.22)
        pair[1 - attacker].make(blow.taken, moment + 0.1, 0.13, 0.05, random.uniform(0.25, 0.45))
    return pair


def _scuffle(
    times: np.ndarray, moments: np.ndarray, blows: list[Blow], random: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[int]]:
    """The pair's middle, the angle of the line between them, its length, and who strikes when."""
    x, y, angle = 0.0, 0.8, 0.0
    meet, part = FIGHT.start - 0.6, FIGHT.end + 1.2
    keys = [(when, x, y, angle, 1.3 + 2 * PACE * (meet - when)) for when in (0, meet - 1, meet)]
    keys.append((FIGHT.start, x, y, angle, 0.9))
    attackers = []
    for moment, blow in zip(moments, blows, strict=True):
        # Whoever would drive the pair back to the middle of the picture tends to strike next.
        attacker = int((x + random.normal(0, 0.4)) * blow.drive > 0)
        attackers.append(attacker)
        x += blow.drive * (-0.7 if attacker else 0.7)
        y += random.normal(0, 0.12) + 0.3 * (0.8 - y)
        angle = 0.6 * angle + random.normal(0, 0.6 if blow is WRENCH else 0.25)
        keys.append((moment + 0.3, x, y, angle, 0.75 + 0.45 * blow.drive))
    keys += [(when, x, y, 0, 2 + 2 * PACE * (when - part)) for when in (part, part + 1, SECONDS)]
    path = PchipInterpolator([key[0] for key in keys], [key[1:] for key in keys])(times)
    return path[:, :2], path[:, 2], path[:, 3], attackers
