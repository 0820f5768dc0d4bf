import numpy as np
import pytest

from archesong.errors import SettingError
from archesong.lessons.plane import outline
from archesong.lessons.point_sets import MAX_EDITS, SET_TITLES, PointSet, point_set, read_edits


@pytest.mark.parametrize("name", SET_TITLES)
def test_a_seed_fixes_a_set(name):
    points = point_set(name, 50, 1).points
    assert points.shape == (50, 2)
    assert np.array_equal(points, point_set(name, 50, 1).points)
    assert not np.array_equal(points, point_set(name, 50, 2).points)


def test_edits_move_remove_and_add():
    cloud = PointSet.of([[0, 0], [1, 0], [5, 5]], np.array([0, 0, 1]))
    edited = cloud.edited(read_edits("0_0.5_-0.25~1~-1_4_4~99_1_1"))
    assert edited.points.tolist() == [[0.5, -0.25], [5, 5], [4, 4]]
    assert edited.ids.tolist() == [0, 2, -1]
    assert edited.classes.tolist() == [0, 1, 1]
    assert cloud.points[0].tolist() == [0, 0]


def test_the_last_point_cannot_be_removed():
    with pytest.raises(SettingError, match="every point"):
        point_set("ring", 1).edited({0: None})


@pytest.mark.parametrize(
    "text", ["x", "1_2", "1_nan_0", "1_0_inf", "1_0_11", "1_0_0_0", "9" * 30, "1~" * MAX_EDITS]
)
def test_bad_edits_are_refused(text):
    with pytest.raises(SettingError):
        read_edits(text)


def test_the_outline_of_flat_points_is_their_ends():
    assert outline(np.array([[0, 1], [0, 3], [0, 2.0]])).tolist() == [[0, 1], [0, 3]]
    assert outline(np.ones((3, 2))).tolist() == [[1, 1], [1, 1]]
