"""Descriptors of the motion along short trajectories: HOF, MBH, and how the motion changes."""

import numba
import numpy as np

from affray.motion.flow import Film

TICK = 0.1  # seconds; flow is measured in film pixels a tick
CELL = 4  # film pixels
LEG, LEGS = 3, 3  # a trajectory has three legs of three ticks
MOST = 60  # trajectories that start at each leg

# The channels of a cell.
HOF, MBH_X, MBH_Y, TURN, HOG = 0, 8, 16, 24, 32
MOVING, SPEED, JOLT, SHEAR, SQUEEZE, MISFIT, DIFFERENCE, EDGE, U, V = range(36, 46)
CHANNELS = 46
_OCTANTS = np.array([4, 3, 2, 1, 0, 7, 6, 5])
MIRRORED = np.concatenate(
    [HOF + _OCTANTS, MBH_X + -np.arange(8) % 8, MBH_Y + _OCTANTS, TURN + -np.arange(8) % 8,
     HOG + np.array([0, 3, 2, 1]), np.arange(MOVING, CHANNELS)]
)

jit = numba.njit(cache=True, fastmath=True, error_model="numpy")


@jit
def _vote(bins, first, x, y, weight):
    """Share a vector's length between the two of eight directions that enclose it."""
    ax, ay = abs(x), abs(y)
    if ax >= ay:
        axis = 0 if x > 0 else 4
    else:
        axis = 2 if y > 0 else 6
    diagonal = (1 if x > 0 else 3) if y > 0 else (7 if x > 0 else 5)
    bins[first + axis] += weight * abs(ax - ay)
    bins[first + diagonal] += weight * 1.41421 * min(ax, ay)


@jit
def _at(image, x, y):
    height, width = image.shape
    x, y = min(max(x, 0.0), width - 1.001), min(max(y, 0.0), height - 1.001)
    i, j = int(y), int(x)
    a, b = y - i, x - j
    return (1 - a) * ((1 - b) * image[i, j] + b * image[i, j + 1]) + a * (
        (1 - b) * image[i + 1, j] + b * image[i + 1, j + 1]
    )


@jit
def _cells(frames, flows, cameras, rates):
    steps, height, width, _ = flows.shape
    cells = np.zeros((steps, height // CELL, width // CELL, CHANNELS), np.float32)
    for t in range(steps):
        rate = rates[t]
        if rate == 0:
            continue
        before, after, flow, camera = frames[t], frames[t + 1], flows[t], cameras[t]
        n = t + 1 if t + 1 < steps and rates[t + 1] > 0 else t
        panning = np.any(camera != 0)
        for y in range(1, height - 1):
            for x in range(1, width - 1):
                cx = camera[0, 0] * x + camera[0, 1] * y + camera[0, 2]
                cy = camera[1, 0] * x + camera[1, 1] * y + camera[1, 2]
                here = np.float32(before[y, x])
                there = _at(after, x + cx, y + cy) if panning else np.float32(after[y, x])
                difference = abs(there - here)
                if difference <= 2:
                    continue
                fx, fy = flow[y, x, 0], flow[y, x, 1]
                if panning and not (0 <= x + cx < width - 1 and 0 <= y + cy < height - 1):
                    continue
                u, v = (fx - cx) * rate, (fy - cy) * rate
                speed = np.sqrt(u * u + v * v)
                weight = min((difference - 2) / 6, 1.0) * min(speed / 0.15, 1.0)
                bins = cells[t, y // CELL, x // CELL]
                ux, uy = flow[y, x + 1, 0] - flow[y, x - 1, 0], flow[y + 1, x, 0] - flow[y - 1, x, 0]
                vx, vy = flow[y, x + 1, 1] - flow[y, x - 1, 1], flow[y + 1, x, 1] - flow[y - 1, x, 1]
                _vote(bins, HOF, u, v, weight)
                _vote(bins, MBH_X, ux, uy, weight * rate)
                _vote(bins, MBH_Y, vx, vy, weight * rate)
                j, i = min(max(int(x + fx + 0.5), 0), width - 1), min(max(int(y + fy + 0.5), 0), height - 1)
                if n != t:
                    c = cameras[n]
                    du = (flows[n, i, j, 0] - c[0, 0] * j - c[0, 1] * i - c[0, 2]) * rates[n] - u
                    dv = (flows[n, i, j, 1] - c[1, 0] * j - c[1, 1] * i - c[1, 2]) * rates[n] - v
                    _vote(bins, TURN, du * u + dv * v, dv * u - du * v, weight / (speed + 1e-6))
                    bins[JOLT] += weight * np.sqrt(du * du + dv * dv)
                gx = np.float32(before[y, x + 1]) - np.float32(before[y, x - 1])
                gy = np.float32(before[y + 1, x]) - np.float32(before[y - 1, x])
                ax, ay = abs(gx), abs(gy)
                bins[HOG + (0 if ax >= ay else 2)] += weight * abs(ax - ay)
                bins[HOG + (1 if gx * gy > 0 else 3)] += weight * 1.41421 * min(ax, ay)
                bins[MOVING] += weight
                bins[SPEED] += weight * speed
                bins[SHEAR] += weight * rate * np.sqrt(ux * ux + uy * uy + vx * vx + vy * vy)
                bins[SQUEEZE] += weight * rate * abs(ux + vy)
                bins[MISFIT] += weight * abs(_at(after, x + fx, y + fy) - here)
                bins[DIFFERENCE] += weight * difference
                bins[EDGE] += weight * (ax + ay)
                bins[U] += weight * u
                bins[V] += weight * v
    return cells


@jit
def _follow(cells, flows, cameras, rates, seeds):
    """Sum the cells in four quarters around each trajectory, leg by leg."""
    steps, rows, columns, _ = cells.shape
    sums = np.zeros((len(seeds), LEGS, 2, 2, CHANNELS), np.float32)
    paths = np.zeros((len(seeds), LEG * LEGS, 2), np.float32)
    for k in range(len(seeds)):
        start = seeds[k, 0]
        y, x = seeds[k, 1] * CELL + 1.5, seeds[k, 2] * CELL + 1.5
        for s in range(min(LEG * LEGS, steps - start)):
            t = start + s
            row, column = int(y / CELL + 0.5) - 2, int(x / CELL + 0.5) - 2
            for i in range(max(row, 0), min(row + 4, rows)):
                for j in range(max(column, 0), min(column + 4, columns)):
                    if cells[t, i, j, MOVING] > 0:
                        quarter, cell = sums[k, s // LEG, (i - row) // 2, (j - column) // 2], cells[t, i, j]
                        for channel in range(CHANNELS):
                            quarter[channel] += cell[channel]
            if rates[t] > 0:
                fx, fy = flows[t, int(y), int(x)]
                c = cameras[t]
                paths[k, s, 0] = (fx - c[0, 0] * x - c[0, 1] * y - c[0, 2]) * rates[t]
                paths[k, s, 1] = (fy - c[1, 0] * x - c[1, 1] * y - c[1, 2]) * rates[t]
                x = min(max(x + fx, 0.0), columns * CELL - 1.0)
                y = min(max(y + fy, 0.0), rows * CELL - 1.0)
    return sums, paths


def trajectories(film: Film):
    rates = np.divide(TICK, film.seconds, out=np.zeros_like(film.seconds), where=film.seconds > 0)
    cells = _cells(film.frames, film.flows, film.cameras, rates)
    seeds = []
    for start in range(0, max(len(cells) - LEG * LEGS, 0) + 1, LEG):
        moving = cells[start : start + 2, :, :, MOVING].sum(axis=0)
        found = np.argwhere(moving > 0.25 * 2 * CELL**2)
        most = MOST * moving.size // 256
        if len(found) > most:
            found = found[np.linspace(0, len(found) - 1, most).astype(int)]
        seeds.append(np.column_stack([np.full(len(found), start), found]))
    seeds = np.concatenate(seeds)
    sums, paths = _follow(cells, film.flows, film.cameras, rates, seeds)
    left = paths[:, :, 0].sum(axis=1) < 0
    sums[left] = sums[left][:, :, :, ::-1][..., MIRRORED]
    sums[left, ..., U] *= -1
    paths[left, :, 0] *= -1
    return sums, paths, seeds, cells


def _shares(histograms):
    flat = histograms.reshape(len(histograms), -1) if len(histograms) else np.zeros((0, np.prod(histograms.shape[1:])), np.float32)
    return np.sqrt(flat / (flat.sum(axis=1, keepdims=True) + 1e-3))


def describe(film: Film):
    sums, paths, seeds, cells = trajectories(film)
    n = len(sums)
    legs = sums.sum(axis=(2, 3))
    quarters = sums.sum(axis=1).reshape(n, 4, CHANNELS)
    whole = legs.sum(axis=1, keepdims=True)
    parts = np.concatenate([legs, quarters], axis=1)
    prior = parts + 0.02 * whole + 1e-2
    def ratio(a, b):
        return np.log(prior[..., a] / prior[..., b])
    size = np.log((whole[:, :, SPEED] + 0.1) / (whole[:, :, MOVING] + 1))
    hof = np.hstack([_shares(sums[..., HOF:MBH_X]), 0.25 * size])
    mbh = np.hstack([_shares(sums[..., MBH_X:TURN]), 0.25 * size])
    coherence = np.hypot(parts[..., U], parts[..., V]) / (parts[..., SPEED] + 0.1)
    length = np.linalg.norm(paths, axis=2)
    total = length.sum(axis=1, keepdims=True) + 0.5
    straight = np.linalg.norm(paths.sum(axis=1), axis=1, keepdims=True) / total
    rough = np.log((np.linalg.norm(np.diff(paths, axis=1), axis=2).sum(axis=1, keepdims=True) + .1) / total)
    change = np.hstack([
        2 * _shares(legs[..., TURN:HOG]), 0.5 * ratio(JOLT, SPEED), 0.5 * ratio(SHEAR, SPEED), 0.5 * ratio(SQUEEZE, SHEAR),
        0.5 * ratio(MISFIT, DIFFERENCE), 0.3 * ratio(SPEED, MOVING), 0.3 * ratio(DIFFERENCE, EDGE), coherence,
        0.15 * np.log(parts[..., MOVING] + 5), 2 * straight, rough, 0.4 * np.log(total),
    ])
    shape = np.hstack([3 * paths.reshape(n, 18) / total, 0.25 * np.log(total), .5*straight])
    hog = _shares(sums[..., HOG:MOVING])
    return {k: v.astype(np.float16) for k, v in dict(hof=hof, mbh=mbh, change=change, shape=shape, hog=hog).items()}
