"""Detection on footage as it comes: the same clips, degraded, and still scenes with nuisances.

    affray evaluate FOOTAGE -o RESULTS
    python -m benchmarks.robustness FOOTAGE RESULTS

Each clip is scored by the fold model that has not seen its source, at that model's threshold.
Each cell gives the first stage alone, and then both stages, so the networks must be installed.
The ffmpeg program does the degrading, so it shares no code with the alterations of training.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import joblib
import numpy as np

from affray.core.progress import silent
from affray.train.dataset import read_dataset
from affray.train.described import describe_clips
from affray.train.evaluation import try_model
from affray.train.figures import alarms
from affray.train.results import load_folds

EVERY, SECONDS, SCENES = 3, 12, 8
HALF = "scale=trunc(iw/4)*2:trunc(ih/4)*2"
CONDITIONS = {
    "As they are": "null",
    "5 frames a second": "fps=5",
    "12.5 frames a second": "fps=12.5",
    "30 frames a second": "fps=30",
    "Repeated frames (8 a second in a file of 25)": "fps=8,fps=25",
    "Half size": HALF,
    "Heavily compressed (CRF 38)": "null",
    "Grey": "hue=s=0",
    "Half size, inside a still frame": (
        "split=3[timing][a][b];[a]trim=end_frame=1[first];[timing][first]overlay[still];"
        f"[b]{HALF}[small];[still][small]overlay=W/3:H/3"
    ),
}
STILL = "trim=end_frame=1,scale=640:400,loop=149:1,setpts=N/25/TB,fps=25"
NUISANCES = {
    "Lighting change": "eq=brightness='-0.2*between(t,1.3,3)+0.04*t':eval=frame",
    "Night-mode switch": "eq=gamma=0.5:contrast=1.4:saturation=0:enable='gt(t,2.2)',"
    "noise=c0s=14:c0f=t:enable='gt(t,2.2)'",
    "Jump cuts": "hflip=enable='between(t,1.3,2.9)',vflip=enable='gt(t,4.1)'",
    "Pan": "crop=400:300:'min(240,t*60)':50",
    "Shake": "crop=600:360:'20+8*sin(t*23)*random(0)':'20+8*sin(t*31)*random(1)'",
    "Rain": "format=gray,split[a][b];[b]lut=c0=128,noise=c0s=100:c0f=t+u,"
    "lut=c0='255*gt(val,176)',avgblur=1:sizeY=9,lut=c0='(val-6)*8'[rain];[a][rain]blend=screen",
    "Burnt-in clock": "drawtext=text='%{pts\\:hms}':x=9:y=9:fontsize=28:fontcolor=white:borderw=2",
}


def degrade(clip, filters, crf, target):
    command = ["ffmpeg", "-v", "error", "-nostdin", "-y", "-t", str(SECONDS), "-i", clip.path]
    encoding = ["-preset", "veryfast", "-crf", str(crf), "-threads", "1", "-pix_fmt", "yuv420p"]
    subprocess.run([*command, "-filter_complex", filters, *encoding, target], check=True)
    return clip._replace(path=target)


def scored(clips, filters, crf, folds):
    with tempfile.TemporaryDirectory() as folder:
        jobs = (
            joblib.delayed(degrade)(clip, filters, crf, Path(folder, f"{number}.mp4"))
            for number, clip in enumerate(clips)
        )
        described = describe_clips(joblib.Parallel(-1, prefer="threads")(jobs), 0, silent, print)
        tried = [
            try_model(model, [it for it in described if it.clip.name in unseen], True, silent)
            for model, unseen in folds
        ]
    first = [result for fold in tried for result in fold.scored]
    return first, [result for fold in tried for result in fold.with_opinion]


def figures(found):
    recall = np.mean([each.flagged for each in found if each.clip.violent])
    rates = alarms([each for each in found if not each.clip.violent])
    return f"{recall:.0%}", f"{rates.per_hour:.0f}", f"{rates.time_flagged:.1%}"


def main(footage, results):
    clips, folds = read_dataset(footage), load_folds(results)
    fights = [clip for clip in clips if clip.violent and clip.collection in ("scf", "vioperu")]
    calm = [clip for clip in clips if clip.collection == "everyday"]

    print("| Still scene with | Scenes flagged | Highest score |\n|---|---|---|")
    scenes = calm[:: len(calm) // SCENES][:SCENES]
    for name, filters in NUISANCES.items():
        both = scored(scenes, f"{STILL},{filters}", 23, folds)
        flagged = " / ".join(str(sum(each.flagged for each in found)) for found in both)
        peaks = " / ".join(f"{max(each.windows.peak for each in found):.2f}" for found in both)
        print(f"| {name} | {flagged} of {len(scenes)} | {peaks} |", flush=True)

    print("\n| Clips | Fights found | False alarms an hour | Time flagged |\n|---|---|---|---|")
    for name, filters in CONDITIONS.items():
        crf = 38 if "CRF" in name else 20
        both = scored(fights[::EVERY] + calm[::EVERY], filters, crf, folds)
        cells = (" / ".join(pair) for pair in zip(*map(figures, both), strict=True))
        print(f"| {name} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
