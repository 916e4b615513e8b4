"""Does skipping still stretches ever cost an incident?

    AFFRAY_FOOTAGE=DIR python -m benchmarks.skipping

Real fights are set into still footage of each kind that could fool the skipping, and each
recording is scanned with and without it. Then the smallest figure that is detected is encoded at
very low bit rates, to show how few bytes it takes, and that no window that holds it is idle.
"""

from itertools import product
from pathlib import Path

from affray.core.coverage import State
from affray.detect.observe import observe
from affray.detect.violence.describe import describe
from affray.detect.windows import plan_windows
from affray.footage.index import read_index
from affray.footage.reader import Reader
from affray.scan.idle import find_idle, most_bytes
from affray.workflows.batch import scan_files
from benchmarks.scenes import NOISE, footage, made

SECONDS, START = 30, 12.5  # the keyframes nearest the start are at 12 and 14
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
    "blow and back, no noise": (BLOW, 640, VARIABLE, "null"),
    "distant, no noise": (FIGHT, 128, VARIABLE, "null"),
}
STARVED = [
    *(f"libx264 -preset veryfast -crf {crf}" for crf in (26, 40, 51)),
    "libx264 -preset ultrafast -qp 51",
    *(f"libx265 -preset ultrafast -crf {crf} -x265-params log-level=0" for crf in (26, 51)),
    "mpeg4 -q:v 31",
    "mjpeg -q:v 31",
]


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


def smallest_figure(height: int, encoding: str) -> Path:
    """Four still seconds, then four in which a figure a twentieth of the picture's height sways."""
    tall = height // 40 * 2
    graph = (
        f"[0]scale={height * 16 // 9}:{height},setsar=1,"
        "trim=end_frame=1,loop=-1:1,setpts=N/10/TB[view];"
        f"color=0x404040:s={tall // 4 * 2}x{tall}:r=10[figure];"
        f"[view][figure]overlay=x='W/2+gt(t,4)*w*0.4*sin(9*t)':y=H/2"
    )
    return made(
        f"figure {height} {encoding.replace(':', ' ')}.mp4",
        *("-i", footage("everyday/ordinary/pets-crossing.mp4"), "-filter_complex", graph),
        *("-t", 8, "-r", 10, "-g", 500, "-c:v", *encoding.split()),
    )


def compare_packets() -> bool:
    print(f"\n{'lines':>5} {'encoding':62} {'still':>6} {'moving':>7} {'bound':>6}  missed")
    missed = []
    for height, encoding in product((180, 360, 1080), STARVED):
        index = read_index(smallest_figure(height, encoding))
        sizes, windows = index.rows["size"][index.row_of], plan_windows(index)
        with Reader(index) as reader:
            idle = windows[find_idle(reader, windows)]
            missed.append(sum(bool(describe(it).regions) for it in observe(reader, idle)))
        print(
            f"{height:5} {encoding:62} {sizes[20:36].mean():6.0f} {sizes[44:].mean():7.0f}"
            f" {most_bytes(index):6.0f}  {missed[-1]}"
        )
    return not any(missed)


if __name__ == "__main__":
    raise SystemExit(0 if all([compare_scans(), compare_packets()]) else 1)
