"""Does skipping still stretches ever cost an incident?

    AFFRAY_FOOTAGE=DIR python -m benchmarks.skipping

Real fights are set into long still footage of each kind that could fool the skipping, and each
recording is scanned with and without it. Then every violent clip is tried against the keyframe
comparison, as if the frames a second to either side of its middle were keyframes.
"""

import csv
from pathlib import Path

import numpy as np

from affray.core.coverage import State
from affray.footage.index import read_index
from affray.footage.reader import Reader
from affray.scan.idle import changes, sketch
from affray.workflows.batch import scan_files
from benchmarks.scenes import NOISE, footage, made

SECONDS, START = 90, 40.5  # the keyframes nearest the start are at 40 and 42
CONSTANT = "-b:v 600k -maxrate 600k -bufsize 600k -x264-params keyint=50:scenecut=0:nal-hrd=cbr"
VARIABLE = "-crf 26 -x264-params keyint=50:scenecut=0"
SMART = "-crf 26 -x264-params keyint=1500:scenecut=0"
CLOCK = "drawtext=text='%{pts\\:gmtime\\:0}':x=8:y=8:fontsize=16:fontcolor=white:borderw=1"
FIGHT, BLOW = ("untrimmed/violent/cafe.mp4", 8, 6), ("untrimmed/violent/cafe.mp4", 10, 1)

# The action, its width in a picture 640 wide, the encoding, and the last filter.
KINDS = {
    "variable bit rate": (FIGHT, 640, VARIABLE, NOISE),
    "constant bit rate": (FIGHT, 640, CONSTANT, NOISE),
    "a minute between keyframes": (FIGHT, 640, SMART, NOISE),
    "distant, variable": (FIGHT, 128, VARIABLE, NOISE),
    "distant, constant": (FIGHT, 128, CONSTANT, NOISE),
    "burnt-in clock": (FIGHT, 320, CONSTANT, f"{NOISE},{CLOCK}"),
    "one-second blow, variable": (BLOW, 640, VARIABLE, NOISE),
    "one-second blow, constant": (BLOW, 640, CONSTANT, NOISE),
    "blow and back, variable": (BLOW, 640, VARIABLE, NOISE),
    "blow and back, padded": (BLOW, 640, CONSTANT, "null"),
}


def scene(kind: str) -> Path:
    """The people stand frozen before and after; in `and back`, in exactly the same pose."""
    (clip, start, length), width, encoding, finish = KINDS[kind]
    after = "[held][action]overlay=eof_action=pass" if "back" in kind else "[held][action]overlay"
    graph = (
        f"[0]fps=25,scale={width}:-2,split[first][moving];"
        "[first]trim=end_frame=1,loop=-1:1,setpts=N/25/TB[held];"
        f"[moving]setpts=N/25/TB+{START}/TB[action];{after}[people];"
        "[1]scale=640:360,setsar=1,trim=end_frame=1,loop=-1:1,setpts=N/25/TB[street];"
        f"[street][people]overlay=(W-w)/2:(H-h)/2,{finish}"
    )
    return made(
        f"{kind}.mp4",
        *("-ss", start, "-t", length, "-i", footage(clip)),
        *("-i", footage("everyday/ordinary/pets-crossing.mp4")),
        *("-filter_complex", graph, "-t", SECONDS, "-r", 25, "-c:v", "libx264"),
        *("-preset", "veryfast", *encoding.split()),
    )


def compare_scans() -> bool:
    paths = [scene(kind) for kind in KINDS]
    quick, thorough = (scan_files(paths, thorough=each) for each in (False, True))
    print(f"{'kind':28} {'idle':>5} {'flags':>6} {'thorough':>9} {'peak':>6} {'thorough':>9}  same")
    agreed = []
    for kind, *both in zip(KINDS, quick.recordings, thorough.recordings, strict=True):
        flags = [each.flags["violence"] for each in both]
        idle = sum(each.span.length for each in both[0].coverage if each.state is State.IDLE)
        agreed.append([flag.span for flag in flags[0]] == [flag.span for flag in flags[1]])
        print(
            f"{kind:28} {idle / SECONDS:5.0%} {len(flags[0]):6} {len(flags[1]):9}"
            f" {both[0].peak_score:6.3f} {both[1].peak_score:9.3f}  {agreed[-1]}"
        )
    return all(agreed)


def compare_frames() -> bool:
    with footage("labels.csv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row["label"] == "violent"]
    counts = []
    for row in rows:
        index = read_index(footage(row["file"]))
        with Reader(index) as reader:
            numbers = [index.frame_at(index.duration / 2 + offset) for offset in (-1, 1)]
            pair = [sketch(luma) for _, luma in reader.luma(numbers)]
        counts.append(np.count_nonzero(changes(*pair)))
    print(f"\n{counts.count(0)} of {len(rows)} violent clips would look still (target 0).")
    print(f"One changed pixel prevents skipping; the quietest clip has {min(counts)}.")
    return 0 not in counts


if __name__ == "__main__":
    raise SystemExit(0 if all([compare_scans(), compare_frames()]) else 1)
