from itertools import pairwise

from hypothesis import given
from hypothesis import strategies as st

from affray.core.runs import union, within, without

RUN = st.builds(range, st.integers(0, 30), st.integers(0, 30))


@given(st.lists(RUN), st.lists(RUN), RUN)
def test_runs_behave_as_sets_of_frames(runs, holes, bounds):
    frames = set().union(*runs)
    for found, expected in [
        (union(runs), frames),
        (without(runs, holes), frames.difference(*holes)),
        (within(runs, bounds), frames.intersection(bounds)),
    ]:
        assert set().union(*found) == expected
        assert all(found) and all(one.stop < other.start for one, other in pairwise(found))
