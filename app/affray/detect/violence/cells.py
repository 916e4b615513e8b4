"""The loops over pixels, compiled: motion summed in small cells, then along trajectories."""

import numba
import numpy as np

CELL = 4  # the side of a cell, in pixels of a film
AROUND = 4  # a trajectory sums a square of cells with this side
LEG, LEGS = 3, 3  # a trajectory has three legs of three ticks each
QUIET = 2  # grey levels: flow is unreliable where the picture changes by no more than this

# The channels of a cell. First histograms of direction: of flow, of its two gradients, of
# acceleration relative to the flow, and of the picture's edges.
HOF, MBH_X, MBH_Y, TURN, HOG = 0, 8, 16, 24, 32
# Then sums: of moving pixels, speed, acceleration, flow gradient, divergence, the change that
# flow fails to explain, all change, edge strength, and the flow itself.
MOVING, SPEED, JOLT, SHEAR, SQUEEZE, MISFIT, CHANGE, EDGE, U, V = range(36, 46)
CHANNELS = 46

compiled = numba.njit(cache=True, fastmath=True, error_model="numpy")


@compiled
def sum_cells(
    frames: np.ndarray, flows: np.ndarray, cameras: np.ndarray, rates: np.ndarray
) -> np.ndarray:
    """The channels of each cell at each step. `rates` convert flow per step to flow per tick."""
    steps, side = flows.shape[0], flows.shape[1]
    cells = np.zeros((steps, side // CELL, side // CELL, CHANNELS), np.float32)
    for t in range(steps):
        before, after, flow, rate = frames[t], frames[t + 1], flows[t], rates[t]
        panning = cameras[t, 0, 2] != 0 or cameras[t, 1, 2] != 0
        for y in range(1, side - 1):
            for x in range(1, side - 1):
                here, there = np.float32(before[y, x]), np.float32(after[y, x])
                if panning:
                    cx, cy = _camera_shift(cameras[t], x, y)
                    seen = 0 <= x + cx < side - 1 and 0 <= y + cy < side - 1
                    there = _interpolate(after, x + cx, y + cy) if seen else here
                change = float(abs(there - here))
                if change <= QUIET:
                    continue
                u, v = _velocity(flow, cameras[t], rate, x, y)
                speed = np.sqrt(u * u + v * v)
                weight = min((change - QUIET) / 6, 1.0) * min(speed / 0.15, 1.0)
                cell = cells[t, y // CELL, x // CELL]
                cell[MOVING] += weight
                cell[SPEED] += weight * speed
                cell[U] += weight * u
                cell[V] += weight * v
                _vote(cell, HOF, u, v, weight)
                _add_boundaries(cell, flow, x, y, weight * rate)
                _add_edges(cell, before, x, y, weight)

                to_x, to_y = x + flow[y, x, 0], y + flow[y, x, 1]
                cell[CHANGE] += weight * change
                cell[MISFIT] += weight * abs(_interpolate(after, to_x, to_y) - here)
                if t + 1 < steps and rates[t + 1] > 0:
                    j, i = _nearest(to_x, side), _nearest(to_y, side)
                    next_u, next_v = _velocity(flows[t + 1], cameras[t + 1], rates[t + 1], j, i)
                    du, dv, share = next_u - u, next_v - v, weight * min(rate, 1.0)
                    _vote(cell, TURN, du * u + dv * v, dv * u - du * v, share / (speed + 1e-6))
                    cell[JOLT] += share * np.sqrt(du * du + dv * dv)
    return cells


@compiled
def follow(
    cells: np.ndarray,
    flows: np.ndarray,
    cameras: np.ndarray,
    rates: np.ndarray,
    step_at: np.ndarray,
    seeds: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Follow the flow from each seed (tick, row, column), and sum the cells along the path.

    Returns those sums by leg and by place, and the velocity at each tick.
    """
    side, count = flows.shape[1], cells.shape[1]
    legs = np.zeros((len(seeds), LEGS, CHANNELS), np.float32)
    places = np.zeros((len(seeds), AROUND, AROUND, CHANNELS), np.float32)
    paths = np.zeros((len(seeds), LEG * LEGS, 2), np.float32)
    for k in range(len(seeds)):
        y, x = (seeds[k, 1] + 0.5) * CELL - 0.5, (seeds[k, 2] + 0.5) * CELL - 0.5
        for tick in range(min(LEG * LEGS, len(step_at) - seeds[k, 0])):
            t = step_at[seeds[k, 0] + tick]
            top, left = int(y / CELL + 0.5) - AROUND // 2, int(x / CELL + 0.5) - AROUND // 2
            for i in range(max(top, 0), min(top + AROUND, count)):
                for j in range(max(left, 0), min(left + AROUND, count)):
                    cell = cells[t, i, j]
                    if cell[MOVING] > 0:
                        leg, place = legs[k, tick // LEG], places[k, i - top, j - left]
                        for channel in range(CHANNELS):
                            leg[channel] += cell[channel]
                            place[channel] += cell[channel]
            i, j = _nearest(y, side), _nearest(x, side)
            paths[k, tick, 0], paths[k, tick, 1] = _velocity(flows[t], cameras[t], rates[t], j, i)
            x = min(max(x + flows[t, i, j, 0] * rates[t], 0.0), side - 1.0)
            y = min(max(y + flows[t, i, j, 1] * rates[t], 0.0), side - 1.0)
    return legs, places, paths


@compiled
def _add_boundaries(cell: np.ndarray, flow: np.ndarray, x: int, y: int, weight: float) -> None:
    ux, uy = flow[y, x + 1, 0] - flow[y, x - 1, 0], flow[y + 1, x, 0] - flow[y - 1, x, 0]
    vx, vy = flow[y, x + 1, 1] - flow[y, x - 1, 1], flow[y + 1, x, 1] - flow[y - 1, x, 1]
    _vote(cell, MBH_X, ux, uy, weight)
    _vote(cell, MBH_Y, vx, vy, weight)
    cell[SHEAR] += weight * np.sqrt(ux * ux + uy * uy + vx * vx + vy * vy)
    cell[SQUEEZE] += weight * abs(ux + vy)


@compiled
def _add_edges(cell: np.ndarray, frame: np.ndarray, x: int, y: int, weight: float) -> None:
    """Four directions only: dark on light is the same edge as light on dark."""
    gx = float(frame[y, x + 1]) - float(frame[y, x - 1])
    gy = float(frame[y + 1, x]) - float(frame[y - 1, x])
    axis, along_axis, diagonal, along_diagonal = _split(gx, gy)
    cell[HOG + axis % 4] += weight * along_axis
    cell[HOG + diagonal % 4] += weight * along_diagonal
    cell[EDGE] += weight * (abs(gx) + abs(gy))


@compiled
def _vote(cell: np.ndarray, histogram: int, x: float, y: float, weight: float) -> None:
    axis, along_axis, diagonal, along_diagonal = _split(x, y)
    cell[histogram + axis] += weight * along_axis
    cell[histogram + diagonal] += weight * along_diagonal


@compiled
def _split(x: float, y: float) -> tuple[int, float, int, float]:
    """A vector as lengths along the two of eight directions that enclose it."""
    axis = (0 if x > 0 else 4) if abs(x) >= abs(y) else (2 if y > 0 else 6)
    diagonal = (1 if x > 0 else 3) if y > 0 else (7 if x > 0 else 5)
    return axis, abs(abs(x) - abs(y)), diagonal, 2**0.5 * min(abs(x), abs(y))


@compiled
def _velocity(
    flow: np.ndarray, camera: np.ndarray, rate: float, x: int, y: int
) -> tuple[float, float]:
    """The flow at a pixel in pixels per tick, minus the camera's own motion."""
    cx, cy = _camera_shift(camera, x, y)
    return (flow[y, x, 0] - cx) * rate, (flow[y, x, 1] - cy) * rate


@compiled
def _camera_shift(camera: np.ndarray, x: int, y: int) -> tuple[float, float]:
    return (
        camera[0, 0] * x + camera[0, 1] * y + camera[0, 2],
        camera[1, 0] * x + camera[1, 1] * y + camera[1, 2],
    )


@compiled
def _nearest(position: float, side: int) -> int:
    return min(max(int(position + 0.5), 0), side - 1)


@compiled
def _interpolate(frame: np.ndarray, x: float, y: float) -> np.float32:
    """The brightness at a fractional position, by bilinear interpolation."""
    last = len(frame) - 1.001
    x, y = min(max(x, 0.0), last), min(max(y, 0.0), last)
    i, j = int(y), int(x)
    upper = (j + 1 - x) * frame[i, j] + (x - j) * frame[i, j + 1]
    lower = (j + 1 - x) * frame[i + 1, j] + (x - j) * frame[i + 1, j + 1]
    return np.float32((i + 1 - y) * upper + (y - i) * lower)
