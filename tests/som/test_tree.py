import numpy as np
import pytest

from picsom.errors import InputError
from picsom.som import PAPER, Grid, TreeSom, depth_for
from picsom.som.search import descend
from picsom.som.training import interpolate, neighbourhood_means


@pytest.fixture(scope="module")
def sheet():
    """Points of the unit square, laid flat in five dimensions."""
    rng = np.random.default_rng(0)
    return (rng.random((4000, 2)) @ np.linalg.qr(rng.normal(size=(5, 2)))[0].T).astype(np.float32)


@pytest.fixture(scope="module")
def som(sheet):
    return TreeSom.train(sheet, depth=3)


def squared_distances(vectors, codebook):
    return ((vectors[:, None] - codebook) ** 2).sum(2)


def error(som, vectors):
    return np.linalg.norm(vectors - som.codebooks[-1][som.units(vectors)], axis=1).mean()


@pytest.mark.parametrize("toroidal", [False, True])
def test_descent_finds_the_nearest_unit_of_the_parents_window(toroidal):
    rng, grid = np.random.default_rng(1), Grid(64, toroidal)
    vectors, codebook = (rng.normal(size=(count, 19)).astype(np.float32) for count in (2500, grid.size))
    parents = rng.integers(256, size=len(vectors)).astype(np.uint16)
    plain = [
        window[squared_distances(vector[None], codebook[window]).argmin()]
        for vector, window in zip(vectors, grid.search_windows()[parents], strict=True)
    ]
    assert descend(vectors, parents, codebook, grid, threads=2).tolist() == plain


@pytest.mark.parametrize("toroidal", [False, True])
def test_a_presentation_moves_each_unit_to_the_mean_of_its_neighbourhood(toroidal):
    rng, grid = np.random.default_rng(2), Grid(16, toroidal)
    vectors, codebook = (rng.normal(size=(count, 3)).astype(np.float32) for count in (40, grid.size))
    units = rng.integers(grid.size, size=len(vectors))
    plain = codebook.copy()
    for unit in range(grid.size):
        gaps = np.abs(np.subtract(np.divmod(units, 16), np.reshape(divmod(unit, 16), (2, 1))))
        dual_coef = (2 - (np.minimum(gaps, 16 - gaps) if toroidal else gaps)).clip(0).prod(0)
        if dual_coef.any():
            plain[unit] = np.average(vectors, axis=0, weights=dual_coef)
    assert neighbourhood_means(vectors, units, codebook, grid, 2) == pytest.approx(plain, abs=1e-5)


def test_a_level_starts_as_the_bilinear_interpolation_of_the_one_above():
    positions = np.array(list(np.ndindex(4, 4)), np.float32)
    below = (np.array(list(np.ndindex(16, 16))) - 1.5) / 4
    assert interpolate(positions, Grid(4)) == pytest.approx(below.clip(0, 3), abs=1e-6)


def test_a_map_of_a_sheet_is_close_to_it_and_keeps_neighbours_together(som, sheet):
    nearest = np.argsort(squared_distances(sheet[:300], som.codebooks[-1]))[:, :2]
    assert np.mean(som.units(sheet[:300]) == nearest[:, 0]) > 0.97
    assert error(som, sheet) < 0.5 / 64
    y, x = np.divmod(nearest, 64)
    assert np.mean(np.maximum(np.ptp(y, axis=1), np.ptp(x, axis=1)) > 1) < 0.1


def test_the_default_schedule_maps_about_as_well_as_the_papers(sheet):
    fast, paper = TreeSom.train(sheet, depth=2), TreeSom.train(sheet, depth=2, schedule=PAPER)
    assert error(fast, sheet) < 1.1 * error(paper, sheet)


def test_the_seed_decides_the_map_and_the_threads_do_not(som, sheet):
    assert np.array_equal(TreeSom.train(sheet, depth=3, threads=3).codebooks[-1], som.codebooks[-1])
    assert not np.array_equal(TreeSom.train(sheet, depth=1, seed=1).codebooks[0], som.codebooks[0])


def test_opposite_edges_of_a_torus_are_neighbours(sheet):
    def seam(toroidal):
        level = TreeSom.train(sheet, depth=2, toroidal=toroidal).codebooks[-1].reshape(16, 16, -1)
        step = np.linalg.norm(np.diff(level, axis=0), axis=2).mean()
        return np.linalg.norm(level[0] - level[-1], axis=1).mean() / step

    assert seam(toroidal=True) < 3 < seam(toroidal=False)


@pytest.mark.parametrize("toroidal", [False, True])
def test_a_saved_map_loads_as_it_was(sheet, tmp_path, toroidal):
    som = TreeSom.train(sheet, depth=2, toroidal=toroidal)
    som.save(tmp_path / "map")
    loaded = TreeSom.load(tmp_path / "map")
    assert loaded.grids == som.grids
    assert np.array_equal(loaded.units(sheet), som.units(sheet))


def test_descendants_lie_under_their_ancestor(som):
    assert som.descendants(np.array([5]), 0, 1).reshape(4, 4)[1].tolist() == [84, 85, 86, 87]
    below = som.descendants(np.arange(16), 0)
    assert sorted(below.ravel()) == list(range(64**2))
    assert (som.ancestors(below, 0) == np.arange(16)[:, None]).all()


def test_depth_grows_with_the_objects_up_to_four_levels():
    counts = [1, 63, 64, 1023, 1024, 16_384, 10**8]
    assert [depth_for(count) for count in counts] == [1, 1, 2, 2, 3, 4, 4]


def test_a_single_vector_is_enough(sheet):
    assert error(TreeSom.train(sheet[:1], depth=2), sheet[:1]) < 1e-6


def test_bad_input_names_its_cause(som, sheet):
    with pytest.raises(InputError, match="1 to 4 levels"):
        TreeSom.train(sheet, depth=5)
    for vectors in (sheet[:0], np.full((3, 2), np.nan)):
        with pytest.raises(InputError, match="at least one vector"):
            TreeSom.train(vectors, depth=1)
    with pytest.raises(InputError, match="5 values, not 4"):
        som.units(sheet[:, :4])
